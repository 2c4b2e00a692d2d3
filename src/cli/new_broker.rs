use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};
use ring::rand::{self, SystemRandom};

use crate::text::quoted;

const SAMPLE: &str = include_str!("../../config/nats-server.conf");
const CONFIGURATION: &str = "nats-server.conf";
const CERTIFICATE: &str = "broker.pem";
const KEY: &str = "broker-key.pem";
const CREDENTIALS: &str = "broker-credentials";

/// Write the configuration, certificate and password of a broker, which joins several computers into one hall
#[derive(clap::Args)]
pub struct Args {
    /// The folder for those files, and for the broker's copies of the games
    folder: PathBuf,
    /// Each name or address by which the other computers reach this one [default: this computer's name, with .local]
    #[arg(value_name = "HOST")]
    hosts: Vec<String>,
    /// The port on which the broker listens
    #[arg(long, default_value_t = 4222)]
    port: u16,
}

impl Args {
    pub fn run(self, out: &mut impl Write) -> anyhow::Result<()> {
        let (folder, port) = (std::path::absolute(&self.folder)?, self.port);
        let name =
            folder.to_str().filter(|name| !name.contains(|c: char| c.is_control() || "\"\\".contains(c)));
        let name = name.context(
            "nats-server cannot read that folder's name; choose one without quotes and backslashes",
        )?;
        ensure!(
            ![CONFIGURATION, CERTIFICATE, KEY, CREDENTIALS].iter().any(|file| folder.join(file).exists()),
            "{name} has a broker's files already, and the computers may be using them; choose another folder"
        );
        let hosts = self.hosts_or_own_name()?;
        let (certificate, key) = make_certificate(&hosts)?;
        let password: [u8; 24] = rand::generate(&SystemRandom::new())
            .map_err(|_| anyhow!("the system gives no random numbers"))?
            .expose();
        let password = hex::encode(password);
        let settings = SAMPLE.split_once("\n\n").unwrap_or_default().1;
        let settings = settings
            .replace("4222", &port.to_string())
            .replace("PASSWORD", &password)
            .replace("FOLDER", name);
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make {name}; choose a folder that you may write to"))?;
        write(&folder.join(CERTIFICATE), &certificate, 0o644)?;
        write(&folder.join(KEY), &key, 0o600)?;
        write(&folder.join(CREDENTIALS), &format!("boardkeeper:{password}\n"), 0o600)?;
        write(&folder.join(CONFIGURATION), &settings, 0o600)?;
        let host = if hosts[0].contains(':') { format!("[{}]", hosts[0]) } else { hosts[0].clone() };
        Ok(writeln!(
            out,
            "Start the broker with:\n\n  /usr/sbin/nats-server -c {}\n\n\
             Copy {CERTIFICATE} and {CREDENTIALS} from that folder to /etc/boardkeeper on every computer.\n\
             Add this to each one's configuration, with a name of its own:\n\n\
             [cluster]\nurl = \"tls://{host}:{port}\"\nname = \"room-1\"\n\
             ca_file = \"/etc/boardkeeper/{CERTIFICATE}\"\ncredentials_file = \"/etc/boardkeeper/{CREDENTIALS}\"",
            for_the_shell(&format!("{name}/{CONFIGURATION}"))
        )?)
    }

    fn hosts_or_own_name(self) -> anyhow::Result<Vec<String>> {
        let mut hosts: Vec<_> = self.hosts.iter().map(|host| host.trim().to_lowercase()).collect();
        let is_a_host = |host: &String| {
            host.parse::<std::net::IpAddr>().is_ok()
                || (!host.is_empty()
                    && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte)))
        };
        if let Some(wrong) = hosts.iter().find(|host| !is_a_host(host)) {
            return Err(anyhow!(
                "{} is not a host; write a name like desk.local or an address like 192.168.1.10, without a port",
                quoted(wrong)
            ));
        }
        if hosts.is_empty() {
            let own = nix::unistd::gethostname()?.to_string_lossy().to_lowercase();
            hosts = vec![format!("{}.local", own.trim_end_matches(".local")), own];
        }
        hosts.extend(["localhost", "127.0.0.1"].map(str::to_owned));
        Ok(hosts)
    }
}

/// The certificate is valid from 1970 and never runs out, because a small computer without a battery may have any date.
fn make_certificate(hosts: &[String]) -> Result<(String, String), rcgen::Error> {
    let (mut parameters, key) = (CertificateParams::new(hosts)?, KeyPair::generate()?);
    parameters.not_before = rcgen::date_time_ymd(1970, 1, 1);
    parameters.distinguished_name.push(DnType::CommonName, "boardkeeper's broker");
    parameters.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
    Ok((parameters.self_signed(&key)?.pem(), key.serialize_pem()))
}

fn write(path: &Path, text: &str, mode: u32) -> anyhow::Result<()> {
    let file = std::fs::File::options().write(true).create_new(true).mode(mode).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn for_the_shell(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "/-_.".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
