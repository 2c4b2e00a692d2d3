//! A private dbus-daemon and a private cupsd.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Process, eventually, succeeds};

pub const OPEN_POLICY: &str = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;

pub struct Bus {
    pub address: String,
    pub process: Option<Process>,
}

impl Bus {
    pub fn start(folder: &Path, policy: &str) -> Self {
        let (socket, config) = (folder.join("bus"), folder.join("bus.conf"));
        let address = format!("unix:path={}", socket.display());
        fs::write(
            &config,
            format!("<busconfig><listen>{address}</listen><auth>EXTERNAL</auth>{policy}</busconfig>"),
        )
        .unwrap();
        fs::remove_file(&socket).ok();
        let process = Process::start(
            Command::new("dbus-daemon").arg("--nofork").arg("--config-file").arg(config),
            &folder.join("bus.log"),
        );
        eventually(|| UnixStream::connect(&socket).is_ok(), |&listens| listens);
        Self { address, process: Some(process) }
    }
}

pub struct Cups {
    folder: PathBuf,
    pub process: Option<Process>,
}

impl Cups {
    /// It saves its list of jobs at each change, and so can be killed at any time.
    pub fn start(hall: &Path) -> Self {
        Self::start_with(hall, "DirtyCleanInterval 0")
    }

    /// The server has one queue, `hall`, which is the default.
    pub fn start_with(hall: &Path, directives: &str) -> Self {
        let folder = hall.join("cups");
        let at = folder.display();
        fs::create_dir_all(folder.join("spool/tmp")).unwrap();
        // The policy on who may release a job is CUPS's default one.
        let server = format!(
            "Listen {at}/socket\nBrowsing No\nDefaultAuthType None\nPreserveJobFiles Yes\nMaxJobs 0\n{directives}\n\
             <Policy default>\nJobPrivateAccess default\nJobPrivateValues default\n\
             <Limit Release-Job Cancel-Job>\nRequire user @OWNER\nOrder deny,allow\n</Limit>\n\
             <Limit All>\nOrder deny,allow\n</Limit>\n</Policy>\n"
        );
        let files = format!(
            "ServerBin {at}/bin\nServerRoot {at}\nRequestRoot {at}/spool\nTempDir {at}/spool/tmp\nCacheDir {at}/cache\nStateDir {at}/state\n\
             AccessLog {at}/access.log\nErrorLog {at}/error.log\nPageLog {at}/page.log\nPrintcap {at}/printcap\nFileDevice Yes\n"
        );
        fs::create_dir_all(folder.join("bin/backend")).unwrap();
        symlink("/usr/lib/cups/daemon", folder.join("bin/daemon")).unwrap();
        fs::write(folder.join("cupsd.conf"), server).unwrap();
        fs::write(folder.join("cups-files.conf"), files).unwrap();
        let mut cups = Self { folder, process: None };
        cups.restart();
        cups.admin("lpadmin -p hall -E -v file:///dev/null");
        cups.admin("lpadmin -d hall");
        cups
    }

    /// Makes the queue print through a backend that runs this shell script for each try of a job.
    /// The script's exit status is the backend's. A later call replaces the script.
    pub fn use_backend(&self, script: &str) {
        let (backend, body, tries) =
            (self.folder.join("bin/backend/script"), self.folder.join("script"), self.folder.join("tries"));
        fs::write(self.folder.join("draft"), script).unwrap();
        fs::rename(self.folder.join("draft"), &body).unwrap();
        if !backend.exists() {
            fs::write(&tries, "").unwrap();
            fs::set_permissions(&tries, fs::Permissions::from_mode(0o666)).unwrap();
            let program = format!("#!/bin/sh\necho \"$3\" >> {}\n. {}\n", tries.display(), body.display());
            fs::write(&backend, program).unwrap();
            fs::set_permissions(&backend, fs::Permissions::from_mode(0o755)).unwrap();
            self.admin("lpadmin -p hall -v script://printer");
        }
    }

    /// Returns the name of the job for each time that the backend was run.
    pub fn tries(&self) -> Vec<String> {
        fs::read_to_string(self.folder.join("tries")).unwrap().lines().map(str::to_owned).collect()
    }

    pub fn restart(&mut self) {
        self.process.take().map(Process::terminate);
        let mut cupsd = Command::new("/usr/sbin/cupsd");
        cupsd
            .arg("-f")
            .arg("-c")
            .arg(self.folder.join("cupsd.conf"))
            .arg("-s")
            .arg(self.folder.join("cups-files.conf"));
        self.process = Some(Process::start(&mut cupsd, &self.folder.join("cupsd.log")));
        eventually(|| UnixStream::connect(self.folder.join("socket")).is_ok(), |&listens| listens);
    }

    #[track_caller]
    pub fn admin(&self, words: &str) -> String {
        let (program, arguments) = words.split_once(' ').unwrap();
        let mut command = Command::new(program);
        succeeds(
            command
                .args(arguments.split(' '))
                .env("PATH", "/usr/sbin:/usr/bin")
                .env("CUPS_SERVER", self.folder.join("socket")),
        )
    }

    /// Returns the document of every job ever sent, in order.
    pub fn documents(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.folder.join("spool")).unwrap().map(|entry| entry.unwrap().path());
        let mut documents: Vec<_> =
            files.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with('d')).collect();
        documents.sort();
        documents
    }

    pub fn completed(&self) -> usize {
        self.admin("lpstat -W completed -o").lines().count()
    }

    pub fn waiting(&self) -> usize {
        self.admin("lpstat -W not-completed -o").lines().count()
    }
}
