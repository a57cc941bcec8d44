//! Checks what a snapshot looks like, that it loses nothing, and what the reader refuses.

use ctk_codegen::model::snapshot::{self, Store, read, read_signature, read_type, write};
use ctk_codegen::model::*;
use ctk_testkit::stages;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::models;

const SAMPLE: &str = r#"ctk-codegen snapshot 1
library demo
release 1.0.0
targets linux-x86_64 linux-aarch64 windows-x86_64

constant DEFAULT_QUEUE: queue = 2
constant LIMIT = 18 @ linux-x86_64 windows-x86_64
constant LIMIT = 36 @ linux-aarch64
constant RATIO: f64 = 1.0
constant TITLE = "a \"b\" @ linux\n<<<<<<<"

enum status size=4 tag=status_enum
enum status::OK = 0 comment=0000002a
enum status::BUSY = 1 @ linux
enum status::FAILED = 9

function start(to: *mut queue, done: fn(data: *mut c_void), ...) -> status
function start symbol=start_v2
function start per-thread=start_v2_ptsz
function start deprecated @ windows

handle queue tag=queue_st

import stream from=other

opaque secret tag=secret

skipped "d3d.h" "needs another SDK" @ windows

struct info size=24 align=8 @ linux
struct info size=12 align=4 @ windows
struct info.count: c_long offset=0
struct info.low: c_uint offset=8 shift=1 width=3 @ linux
struct info.low: c_uint offset=4 shift=1 width=3 @ windows
struct info.anon: info_anon offset=16 anonymous @ linux
struct info.anon: info_anon offset=8 anonymous @ windows

typedef label = [*const c_char; 4]

union info_anon size=4 align=4
union info_anon.id: c_int offset=0

note start group QUEUES
note start statuses OK FAILED
note start related stop
"#;

fn refusal(text: &str) -> String {
    format!("{:#}", read(text).unwrap_err())
}

fn store(texts: &[(&str, String)]) -> Store {
    stages::store(
        "demo",
        texts.iter().map(|(release, text)| (*release, text.replace("1.0.0", release))),
    )
}

#[test]
fn every_kind_of_line_is_written_as_it_is_read() {
    let api = read(SAMPLE).unwrap();
    let (written, checksum) =
        (SAMPLE.replace("snapshot 1", "snapshot 2"), "\nend 01234567\n".len());
    assert_eq!(write(&api)[..write(&api).len() - checksum], written);
    let Some(Item::Record(info)) = api.get("info", Target::WindowsX64) else { panic!() };
    assert_eq!(info.fields.iter().map(|field| field.offset).collect::<Vec<_>>(), [0, 4, 8]);
    assert_eq!(api.items["status"].variants().count(), 2);
}

#[test]
fn crlf_and_a_bom_change_nothing() {
    let saved = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    assert_eq!(read(&saved).unwrap(), read(SAMPLE).unwrap());
    let store = store(&[("1.0.0", saved)]);
    let status = store.single_items(&[("demo", "status")]).unwrap().remove(0);
    assert_eq!(status.apis[0].items["status"].variants().count(), 2);
}

#[test]
fn no_line_can_go_or_change_unnoticed() {
    let text = write(&read(SAMPLE).unwrap());
    assert_eq!(
        read(&format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))).unwrap(),
        read(SAMPLE).unwrap()
    );
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| **line != "\n") {
        assert!(read(&lines[..at].concat()).is_err(), "cut before {line}");
        assert!(
            read(&[&lines[..at], &lines[at + 1..]].concat().concat()).is_err(),
            "without {line}"
        );
    }
    let changed = store(&[("1.0.0", text.replace("FAILED = 9", "FAILED = 8"))]);
    let error = changed.single_items(&[("demo", "status")]).unwrap_err();
    assert!(format!("{error:#}").contains("checksum"), "{error:#}");
}

#[test]
fn format_1_is_known_to_be_cut_when_a_type_is_missing() {
    let cut = store(&[("1.0.0", SAMPLE.split_once("handle queue").unwrap().0.into())]);
    let error = cut.toolkit(cut.releases()[0], &["demo"]).unwrap_err();
    assert!(format!("{error:#}").contains("cut off"), "{error:#}");
}

#[test]
fn damage_is_refused_with_its_line_and_a_remedy() {
    for (from, to, message) in [
        ("snapshot 1", "snapshot 3", "line 1: the snapshot has format 3"),
        ("ctk-codegen snapshot 1", "hello", "line 1: expected `ctk-codegen snapshot`"),
        ("release 1.0.0", "<<<<<<< HEAD\nrelease 1.0.0", "line 3: a merge conflict marker"),
        ("handle queue", "=======\nhandle queue", "line 22: expected a kind of fact"),
        ("handle queue", "handel queue", "line 22: expected a kind of fact"),
        ("handle queue", "handle start", "line 22: an earlier line declares"),
        ("status::BUSY", "state::BUSY", "line 14: no earlier line declares"),
        ("status::BUSY", "LIMIT::BUSY", "line 14: no earlier line declares"),
        ("36 @ linux-aarch64", "36 @ windows-aarch64", "line 8: expected a target"),
        ("queue = 2", "queue = 2 3", "line 6: expected the end of the line"),
        ("queue = 2", &format!("queue = {}", "9".repeat(40)), "line 6: expected a number in range"),
    ] {
        let refusal = refusal(&SAMPLE.replace(from, to));
        assert!(refusal.starts_with(message) && refusal.contains("codegen"), "{refusal}");
    }
    assert!(refusal("").starts_with("line 1"));
}

#[test]
fn size_and_nesting_have_limits() {
    assert!(refusal(&"\n".repeat(snapshot::MAX_BYTES + 1)).contains("limit of 64 MiB"));
    for opener in ["*mut ", "[", "fn(a: ", "fn() -> "] {
        let deep = format!("{SAMPLE}typedef deep = {}", opener.repeat(100_000));
        assert!(refusal(&deep).contains("deeper than the limit"));
    }
    assert!(read_type(&format!("{}u8", "*mut ".repeat(snapshot::MAX_NESTING - 1))).is_ok());
}

#[test]
fn types_and_signatures_are_read_as_displayed() {
    let text = "(a: *const [u8; 2], b: fn(c: fn() -> i32) -> thing, ...) -> *mut c_void";
    assert_eq!(read_signature(text).unwrap().to_string(), text);
    assert_eq!(read_type(" c_uchar ").unwrap(), Type::Scalar(Scalar::UChar));
    for bad in ["", "*u8", "[u8]", "unsigned int", "fn(u8)", "fn(..., a: u8)"] {
        assert!(read_type(bad).is_err(), "{bad}");
    }
}

#[test]
fn history_tells_first_releases_and_the_store_names_damaged_files() {
    let store = store(&[
        ("1.0.0", SAMPLE.replace("enum status::FAILED = 9\n", "")),
        ("1.1.0", SAMPLE.into()),
        ("1.2.0", SAMPLE.replace("typedef label", "<<<<<<< ours\ntypedef label")),
    ]);
    let [first, second, third] = store.releases()[..] else { panic!() };
    let toolkits = [second, first].map(|release| store.toolkit(release, &["demo"]).unwrap());
    let history = History::new(&toolkits);
    assert_eq!(history.since("demo", "start"), Some(first.minor_release()));
    assert_eq!(history.since("demo", "absent"), None);
    let codes = history.enumerators("demo", "status");
    assert_eq!((&codes[&("OK", 0)], &codes[&("FAILED", 9)]), (&vec![first, second], &vec![second]));
    assert_eq!(store.toolkit(second, &["absent", "demo"]).unwrap().apis.len(), 1);
    let errors =
        [store.toolkit(third, &["demo"]).err(), store.single_items(&[("demo", "status")]).err()];
    for error in errors {
        let error = format!("{:#}", error.unwrap());
        assert!(error.starts_with("generated/api/1.2.0/demo.txt: line 38: a merge"), "{error}");
    }
}

proptest! {
    #![proptest_config(models::seeded(400))]

    #[test]
    fn a_snapshot_that_is_based_on_another_round_trips(mut old in models::api(), mut new in models::api()) {
        (old.release, new.release) = (ctk_testkit::release("1.0.0"), ctk_testkit::release("1.1.0"));
        // They share some items, where their targets allow.
        if old.targets == new.targets {
            new.items.extend(old.items.clone().into_iter().step_by(2));
        }
        let (library, toolkits) = (old.library.clone(), [old, new].map(ctk_testkit::stages::toolkit));
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in snapshot::files(&toolkits, &Default::default(), |_| true) {
            ctk_testkit::write(&folder.path().join(path), text);
        }
        let store = Store::in_folder(folder.path());
        prop_assert_eq!(&store.toolkit(toolkits[1].release, &[&library]).unwrap(), &toolkits[1]);
        let whole = &toolkits[1].apis[0];
        for name in toolkits.iter().flat_map(|toolkit| toolkit.apis[0].items.keys()) {
            let part = store.single_items(&[(&library, name)]).unwrap().remove(1).apis.remove(0);
            prop_assert_eq!(part.items.get(name), whole.items.get(name));
        }
    }

    #[test]
    fn a_snapshot_round_trips(api in models::api()) {
        prop_assert_eq!(read(&write(&api)).unwrap(), api);
    }
}

proptest! {
    #![proptest_config(models::seeded(4000))]

    /// Whatever the reader makes of a damaged file, writing it must keep all of it.
    #[test]
    fn the_reader_survives_fuzzing(edits in prop::collection::vec(edit(), 1..4)) {
        let mut text: Vec<char> = SAMPLE.chars().collect();
        for (at, cut, insert) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + cut), insert.chars());
        }
        match read(&String::from_iter(text)) {
            Ok(api) => prop_assert_eq!(read(&write(&api)).unwrap(), api),
            Err(error) => prop_assert!(error.to_string().starts_with("line ")),
        }
    }
}

fn edit() -> impl Strategy<Value = (Index, usize, String)> {
    let words = select(SAMPLE.split_inclusive([' ', '\n']).collect::<Vec<_>>());
    let lines = select(SAMPLE.split_inclusive('\n').collect::<Vec<_>>());
    let insert =
        prop_oneof![words.prop_map(String::from), lines.prop_map(String::from), models::text()];
    (any::<Index>(), prop_oneof![0..2usize, 0..40usize], insert)
}
