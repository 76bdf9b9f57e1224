//! Studies that are killed, starved of disk, run twice at once or split, all against one that is left alone.

use std::collections::BTreeMap;
use std::process::Command;

use rand::RngExt;

use crate::{Desk, TWAY, eventually};

const STUDY: &str = "name = 's'\nrepeats = 20\nstrengths = [2, 3]\nmodels = ['font-dialog', 'm.pict']\n\
                     algorithms = ['ipog', 'aetg', 'anneal', 'random']\neffort = 1\nfaults = { profile = 'browser', count = 50 }";
const MODEL: &str = "a: 1 | one, 2, ~3\nb: x, y\nc: x, y, z\nd: x, y\n$r: good, bad\nIF [a] = 1 THEN [$r] = \"bad\";";

fn desk() -> Desk {
    let desk = Desk::with(&[("s.toml", STUDY), ("m.pict", MODEL)]);
    desk.exits(0, "study run s.toml --out whole");
    desk
}

#[track_caller]
fn assert_same(desk: &Desk, folder: &str) {
    let untimed = |folder: &str, table: &str| -> Vec<BTreeMap<_, _>> {
        let mut rows = desk.table(&format!("{folder}/{table}.csv"));
        rows.iter_mut().for_each(|row| row.retain(|heading, _| heading != "cpu_s" && heading != "seconds"));
        rows
    };
    assert_eq!(untimed("whole", "runs").len(), 480);
    for table in ["runs", "detections", "curves", "traces", "faults"] {
        assert!(untimed(folder, table) == untimed("whole", table), "{table} differs");
    }
    assert_eq!(desk.read(&format!("{folder}/study.json")), desk.read("whole/study.json"));
    for run in untimed("whole", "runs").iter().step_by(97) {
        let [own, whole] =
            [folder, "whole"].map(|folder| desk.exits(0, &format!("study replay {folder} {}", run["run"])).0);
        assert_eq!(own, whole);
    }
    let names = |folder: &str| {
        desk.path(folder)
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().file_name())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(names(folder), names("whole"));
}

#[test]
fn a_study_killed_at_20_random_moments_ends_the_same() {
    let (desk, mut rng) = (desk(), tway::algorithms::seed::rng(1));
    let length = |folder: &str| desk.path(folder).join("journal.bin").metadata().map_or(0, |file| file.len());
    // A moment is a point in the journal, so that the kills fall within the study on any machine.
    let mut moments: Vec<u64> = (0..20).map(|_| rng.random_range(0..length("whole") * 19 / 20)).collect();
    moments.sort_unstable();
    for moment in moments {
        let (before, mut child) = (length("out"), desk.spawn("study run s.toml --out out"));
        eventually(|| length("out") > moment.max(before) || child.try_wait().unwrap().is_some());
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success(), "it ended before it was killed");
    }
    assert!(desk.exits(2, "report out").1.contains("has not finished"));
    for file in ["runs.parquet", "curves.csv", "study.json"] {
        let mut child = desk.spawn("study run s.toml --out out");
        eventually(|| desk.path("out").join(file).exists());
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(desk.json("study run s.toml --out out")["reused"], 480);
    assert_same(&desk, "out");
}

#[test]
fn a_study_that_fills_its_disk_says_so_and_carries_on() {
    let desk = desk();
    // With SIGXFSZ ignored, a write past the limit is cut short and then fails, as on a full disk.
    for blocks in [0, 1, 61, 200] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" study run s.toml --out out");
        let output = Command::new("sh").args(["-c", &script, TWAY]).current_dir(desk.path("")).output().unwrap();
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains("the same command carries on")
        );
    }
    assert!(desk.json("study run s.toml --out out")["reused"].as_u64() > Some(50));
    assert_same(&desk, "out");
}

#[test]
fn processes_on_one_folder_take_turns() {
    let desk = desk();
    let children = [(); 3].map(|()| desk.spawn("study run s.toml --out out"));
    children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    assert_same(&desk, "out");
}

#[test]
fn three_merged_shards_equal_the_whole_and_a_wrong_set_is_named() {
    let desk = desk();
    for shard in 1..=3 {
        desk.exits(0, &format!("study run s.toml --out {shard} --shard {shard}/3"));
        assert!((150..=170).contains(&desk.table(&format!("{shard}/runs.csv")).len()));
    }
    desk.exits(0, "study merge 3 1 2 --out out");
    assert_same(&desk, "out");
    assert_eq!(desk.json("study run s.toml --out out")["generated"], 0);
    assert!(desk.exits(2, "report 1").1.contains("only shard 1/3"));

    let refusal = |folders: &str| desk.exits(2, &format!("study merge {folders} --out bad")).1;
    assert!(refusal("1 3").contains("shard 2/3 is missing"));
    assert!(refusal("1 2 3 2").contains("shard 2/3 is also in 2"));
    assert!(refusal("1 2 3 whole").contains("whole: it holds a whole study"));
    desk.write("m.pict", &MODEL.replace("x, y, z", "x, y"));
    desk.exits(0, "study run s.toml --out 1 --shard 1/3");
    assert!(refusal("1 2 3").contains("1: shard 1/3 does not match 2, in the model `m.pict`"));
    assert!(!desk.path("bad").exists());
}

#[test]
fn replay_gives_the_bytes_of_generate_without_the_model() {
    let desk = Desk::with(&[
        (
            "s.toml",
            "name = 's'\nrepeats = 1\nmodels = ['m.pict']\nalgorithms = ['auto', 'aetg']\ntime_s = 0.2\ntimeout_s = 99",
        ),
        ("m.pict", MODEL),
    ]);
    desk.exits(0, "study run s.toml");
    std::fs::rename(desk.path("m.pict"), desk.path("moved.pict")).unwrap();
    for run in desk.table("out/runs.csv") {
        let generate =
            format!("generate moved.pict -a {} --seed {} --effort {}", run["algorithm"], run["seed"], run["effort"]);
        assert_eq!(desk.exits(0, &format!("study replay out {}", run["run"])).0, desk.exits(0, &generate).0);
        desk.exits(2, &format!("study replay out {} -o out/runs.csv", run["run"]));
    }
    assert!(desk.exits(2, "study replay out r1").1.contains("there is no run"));
}
