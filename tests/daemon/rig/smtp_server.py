"""An SMTP server on loopback that needs TLS and a login, and keeps each mail in inbox.jsonl."""

import email.policy
import json
import signal
import ssl
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Inbox:
    async def handle_DATA(self, _server, _session, envelope):
        if "unknown@example.org" in envelope.rcpt_tos:
            return "550 No such mailbox"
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
Controller(
    Inbox(),
    hostname="127.0.0.1",
    port=int(sys.argv[1]),
    tls_context=tls,
    require_starttls=True,
    auth_required=True,
    authenticator=log_in,
).start()
signal.pause()
