"""An SMTP server on loopback that needs TLS and a login, and keeps each mail in inbox.jsonl.

replies.json, which is read for each command, can map "greeting", a sender's or a recipient's address,
or "DATA" and a recipient's address, to the reply that it gets instead of the usual one. If it has
the key "SMTPUTF8" at the start, the server offers that extension. A recipient whose reply is
"wait" gets no answer until that changes.
"""

import asyncio
import email.policy
import json
import signal
import ssl
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult


def scripted(key):
    try:
        with open("replies.json", encoding="utf-8") as replies:
            return json.load(replies).get(key)
    except FileNotFoundError:
        return None


class Server(SMTP):
    async def push(self, status):
        is_greeting = isinstance(status, str) and status.startswith(f"220 {self.hostname}")
        await super().push(is_greeting and scripted("greeting") or status)


class ScriptedController(Controller):
    def factory(self):
        return Server(self.handler, **self.SMTP_kwargs)


class Inbox:
    async def handle_MAIL(self, _server, _session, envelope, address, _options):
        if reply := scripted(address):
            return reply
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        while scripted(address) == "wait":
            print("keeping", address, "waiting", flush=True)
            await asyncio.sleep(0.1)
        if reply := scripted(address):
            return reply
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        if "unknown@example.org" in envelope.rcpt_tos:
            return "550 No such mailbox"
        if reply := scripted(f"DATA {envelope.rcpt_tos[0]}"):
            return reply
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        files = {
            part.get_filename(): part.get_payload(decode=True).hex()
            for part in mail.iter_attachments()
        }
        kept = {"to": envelope.rcpt_tos, "subject": mail["subject"], "bcc": mail["bcc"]}
        with open("inbox.jsonl", "a", encoding="utf-8") as inbox:
            print(json.dumps({**kept, "files": files}), file=inbox)
        return "250 OK"


def log_in(_server, _session, _envelope, _mechanism, login):
    return AuthResult(success=tuple(login) == (b"hall", b"right"), handled=False)


tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("cert.pem", "key.pem")
ScriptedController(
    Inbox(),
    hostname="127.0.0.1",
    port=int(sys.argv[1]),
    enable_SMTPUTF8=bool(scripted("SMTPUTF8")),
    tls_context=tls,
    require_starttls=True,
    auth_required=True,
    authenticator=log_in,
).start()
signal.pause()
