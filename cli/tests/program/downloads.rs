//! `tway datasets get`, against a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::{Desk, data};

/// Answers each request with what `reply` makes of its path. Returns the server's address.
fn serve(reply: impl Fn(&str) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            _ = stream.write_all(&reply(head[0].split(' ').nth(1).unwrap()));
        }
    });
    address
}

fn reply(status: &str, promised: usize, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status}\r\nContent-Length: {promised}\r\nConnection: close\r\n\r\n").as_bytes(), body].concat()
}

#[test]
fn a_truncated_or_wrong_reply_is_refused_and_leaves_no_file() {
    let length = tway::datasets::sets::all().iter().find(|set| set.name == "jhipster").unwrap().bytes() as usize;
    let cases = [
        (reply("200 OK", length, b"a,b"), "cut short"),
        (reply("200 OK", 3, b"a,b"), "has 3 bytes"),
        (reply("200 OK", length, &vec![b'x'; length]), "SHA-256"),
        (reply("200 OK", 2 * length, &vec![b'x'; 2 * length]), "SHA-256"),
        (reply("404 Not Found", 0, b""), "404"),
    ];
    let desk = Desk::with(&[]);
    for (bytes, cause) in cases {
        let (out, error) = desk.exits(2, &format!("datasets get jhipster --mirror {}", serve(move |_| bytes.clone())));
        assert!(out.contains("Halin") && out.contains("Licence: none stated") && error.contains(cause), "{error}");
        assert!(!desk.path("data").exists());
    }
    assert!(desk.exits(2, "study run jhipster --data data").1.contains("`tway datasets get jhipster --data data`"));
}

#[test]
#[ignore = "reads the public data"]
fn every_listed_file_comes_from_its_pinned_place_and_a_study_then_runs() {
    let sources: Vec<Vec<String>> =
        csv::Reader::from_path(data().join("sources.csv")).unwrap().deserialize().map(Result::unwrap).collect();
    let files: Vec<String> = sources.iter().map(|source| source[0].clone()).collect();
    let server =
        serve(move |path| match sources.iter().find(|source| path == format!("/{}", source[1..4].join("/"))) {
            Some(source) => {
                std::fs::read(data().join(&source[0])).map(|body| reply("200 OK", body.len(), &body)).unwrap()
            }
            None => reply("404 Not Found", 0, b""),
        });
    let desk = Desk::with(&[(
        "s.toml",
        "name = 's'\nrepeats = 1\nmodels = ['cohen/spins', 'jhipster', 'wu2020/flex']\nalgorithms = ['ipog']",
    )]);
    desk.exits(0, &format!("datasets get cohen ibm features competition wu2020 jhipster --mirror {server}"));
    assert!(
        files
            .iter()
            .all(|file| std::fs::read(desk.path("data").join(file)).unwrap()
                == std::fs::read(data().join(file)).unwrap())
    );
    desk.exits(0, "study run s.toml --data data");
    assert!(
        desk.exits(0, &format!("datasets get cohen --mirror {server}")).1.contains("40 files checked, 0 of them new")
    );
    desk.write("data/cohen/gcc.model", "mine");
    assert!(desk.exits(2, &format!("datasets get cohen --mirror {server}")).1.contains("left as it is"));
    assert_eq!(desk.read("data/cohen/gcc.model"), "mine");
}
