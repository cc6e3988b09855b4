//! What a run cannot reach. Every target is one that the test has set up.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use super::*;

#[test]
fn hidden_paths_cannot_be_read_or_listed() {
    let mut trial = Trial::new(&[("shown", "shown"), ("inside/secret", "secret"), ("secret-file", "secret")]);
    let token = trial.write(".git/config", "secret");
    let beside = trial.write("../beside/secret", "secret");
    trial.hidden =
        vec![token, trial.home.join("inside"), trial.home.join("secret-file"), beside.parent().unwrap().into()];
    trial.edit("inside/staged", Some(" staged"));
    let script = r#"cat shown inside/* .git/config secret-file "$1"/inside/secret "$1"/secret-file "$1"/../beside/secret; ls "$1"/../beside"#;
    for network in [Network::Kept, Network::Cut] {
        trial.network = network;
        for sandbox in sandboxes(BOTH) {
            assert_eq!(trial.output(&sandbox, script), "shown staged");
        }
    }
}

#[test]
fn a_run_cannot_read_another_stage() {
    let (mut holder, mut reader) = (Trial::new(&[]), Trial::new(&[]));
    holder.edit("held-back", Some("secret"));
    reader.network = Network::Kept;
    for sandbox in sandboxes(BOTH) {
        let stage = holder.stage(&sandbox);
        let scratch = stage.exchange().ancestors().nth(2).unwrap();
        let script = format!("cat {:?}/held-back {scratch:?}/upper/held-back; ls {scratch:?}", stage.root());
        assert_eq!(reader.output(&sandbox, &script), "");
    }
}

#[test]
fn the_judges_environment_is_closed() {
    let mut trial = Trial::new(&[]);
    trial.network = Network::Kept;
    for sandbox in sandboxes(BOTH) {
        assert_eq!(trial.output(&sandbox, &format!("cat /proc/{}/environ", std::process::id())), "");
    }
}

#[test]
fn without_the_network_a_test_reaches_only_its_own_server() {
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    service.set_nonblocking(true).unwrap();
    let script = format!(
        r#"perl -MSocket -e '
            sub tcp {{ socket my $socket, AF_INET, SOCK_STREAM, 0 or die $!; $socket }}
            $server = tcp; bind $server, sockaddr_in 0, INADDR_LOOPBACK; listen $server, 1;
            $client = tcp; connect $client, getsockname $server or die $!;
            accept $peer, $server; syswrite $peer, "own"; sysread $client, $text, 3; print $text;
            $other = tcp; setsockopt $other, SOL_SOCKET, SO_SNDTIMEO, pack "qq", 0, 100000;
            print " and the service" if connect $other, sockaddr_in {}, INADDR_LOOPBACK'"#,
        service.local_addr().unwrap().port()
    );
    let mut trial = Trial::new(&[]);
    for network in [Network::Cut, Network::Kept] {
        trial.network = network;
        for sandbox in sandboxes(BOTH) {
            let reachable =
                network == Network::Kept || sandbox.trust == Trust::Own && !sandbox.keeps_apart(Network::Cut);
            assert_eq!(trial.output(&sandbox, &script), if reachable { "own and the service" } else { "own" });
            assert_eq!(service.accept().is_ok(), reachable);
        }
    }
}

#[test]
fn a_run_that_goes_beside_others_reaches_no_unix_socket() {
    let trial = Trial::new(&[]);
    let _service = UnixListener::bind(trial.folder.path().join("socket")).unwrap();
    let script =
        r#"perl -MSocket -e 'socket S, AF_UNIX, SOCK_STREAM, 0; print connect(S, sockaddr_un shift) ? "yes" : "no"'"#;
    for sandbox in
        sandboxes(BOTH).filter(|sandbox| sandbox.keeps_apart(Network::Cut) || sandbox.trust == Trust::Stranger)
    {
        assert_eq!(trial.output(&sandbox, &format!("{script} {:?}/socket", trial.folder.path())), "no");
    }
}

#[test]
fn a_run_that_is_kept_apart_shares_no_port_and_no_temporary_file() {
    let service = TcpListener::bind("127.0.0.1:0").unwrap();
    let shared = tempfile::tempdir_in("/tmp").unwrap();
    let script = format!(
        r#"perl -MSocket -e 'socket S, AF_INET, SOCK_STREAM, 0; print "reached " if connect S, sockaddr_in {}, INADDR_LOOPBACK'
           touch {:?}/left; touch "$TMPDIR/own" && echo ran"#,
        service.local_addr().unwrap().port(),
        shared.path()
    );
    let mut trial = Trial::new(&[]);
    trial.network = Network::Apart;
    for sandbox in sandboxes(&[Trust::Own]) {
        assert!(sandbox.keeps_apart(Network::Apart));
        assert_eq!(trial.output(&sandbox, &script), "ran\n");
        assert!(!shared.path().join("left").exists());
        assert!(trial.run(&sandbox, &script).wanted_a_socket);
        assert!(!trial.run(&sandbox, "true").wanted_a_socket);
    }
}

#[test]
fn a_run_that_is_kept_apart_looks_up_users_without_wanting_a_socket() {
    let mut trial = Trial::new(&[]);
    trial.network = Network::Apart;
    for sandbox in sandboxes(&[Trust::Own]) {
        let finished = trial.run(&sandbox, "perl -e 'print scalar getpwuid 0; getgrgid 0'");
        assert_eq!((&*finished.output, finished.wanted_a_socket), ("root", false));
    }
}

#[test]
fn the_socket_for_looking_up_users_serves_for_nothing_else() {
    let mut trial = Trial::new(&[]);
    trial.network = Network::Apart;
    let path = trial.folder.path().join("socket");
    let service = UnixListener::bind(&path).unwrap();
    service.set_nonblocking(true).unwrap();
    let kind = libc::SOCK_STREAM | libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK;
    for sandbox in sandboxes(&[Trust::Own]) {
        for call in [format!("connect S, sockaddr_un {path:?}"), r#"bind S, sockaddr_un "own""#.to_owned()] {
            let script = format!("perl -MSocket -e 'socket S, AF_UNIX, {kind}, 0 or die; {call} or print 0 + $!'");
            let finished = trial.run(&sandbox, &script);
            assert_eq!((finished.output, finished.wanted_a_socket), (libc::EAFNOSUPPORT.to_string(), true));
        }
        assert!(service.accept().is_err());
    }
}

#[test]
fn a_stranger_can_neither_read_nor_change_the_graders_files() {
    let trial = Trial::new(&[("own", ""), (".git/solution", "secret")]);
    let other = trial.write("../other", "secret");
    fs::set_permissions(trial.folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let before = fs::metadata(&other).unwrap();
    let script = format!(
        r#"cat {other:?} .git/solution "$1/.git/solution"; chmod 0 {other:?}; touch -d @1 {other:?}; rm {other:?}
           chmod 751 own; touch -d @1 own; stat -c '%a %Y' own"#
    );
    for sandbox in sandboxes(&[Trust::Stranger]) {
        assert_eq!(trial.output(&sandbox, &script), "751 1\n");
        let after = fs::metadata(&other).unwrap();
        assert_eq!(
            (after.permissions(), after.modified().unwrap()),
            (before.permissions(), before.modified().unwrap())
        );
    }
}

#[test]
fn a_stranger_signals_only_its_own_processes() {
    let mut bystander = std::process::Command::new("sleep").arg("60").spawn().unwrap();
    let script = format!("kill {} && echo bystander; sleep 20 & kill $! && echo own", bystander.id());
    let outputs: Vec<_> =
        sandboxes(&[Trust::Stranger]).map(|sandbox| Trial::new(&[]).output(&sandbox, &script)).collect();
    bystander.kill().unwrap();
    bystander.wait().unwrap();
    assert!(outputs.iter().all(|output| output == "own\n"), "{outputs:?}");
}

#[test]
fn without_the_network_or_a_namespace_a_socket_is_tied_to_loopback() {
    let script = format!(
        "perl -MSocket -e 'socket S, AF_INET, SOCK_STREAM, 0; print getsockopt S, SOL_SOCKET, {}'",
        libc::SO_BINDTODEVICE
    );
    for sandbox in sandboxes(BOTH).filter(|sandbox| !sandbox.keeps_apart(Network::Cut)) {
        assert_eq!(Trial::new(&[]).output(&sandbox, &script), "lo\0");
    }
}
