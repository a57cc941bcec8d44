//! Checks the `checked` modules and the messages that made-up releases and roles give.

use ctk_testkit::stages::Rendered;
use ctk_testkit::stages::{Inputs, made_up, read_annotations};

const STATUS: &str = "format = 1\nstatus.type = 'S'\ncodes.OK.explanation = 'Fine.'\n";

/// Each release is a list of prototypes, which may end in ` symbol=NAME`, and of snapshot lines.
pub fn run(releases: &[&[&str]], roles: &str) -> Result<Rendered, String> {
    let toolkit = |(minor, lines): (usize, &&[&str])| {
        let mut text = String::from("enum S size=4\nenum S::OK = 0\n");
        for line in *lines {
            text += &match line.split_once('(') {
                Some((name, _)) => {
                    let (line, symbol) = line.split_once(" symbol=").unwrap_or((line, name));
                    format!("function {line}\nfunction {name} symbol={symbol}\n")
                }
                None => format!("{line}\n"),
            };
        }
        made_up("nvvm", &format!("13.{minor}.0"), "linux-x86_64", &text)
    };
    let toolkits: Vec<_> = releases.iter().enumerate().map(toolkit).collect();
    let inputs = Inputs::new(read_annotations("nvvm", &format!("{STATUS}{roles}")));
    inputs.render(&toolkits).map_err(|error| format!("{error:#}"))
}

pub fn checked(rendered: &Rendered, minor: usize) -> Option<&str> {
    rendered.bindings.get(&format!("src/v13_{minor}/nvvm/checked.rs")).map(String::as_str)
}

#[test]
fn a_library_without_a_table_gets_no_module_and_no_warning() {
    let rendered = run(&[&["get(n: *mut c_int) -> S"]], "").unwrap();
    assert_eq!((checked(&rendered, 0), rendered.warnings.len()), (None, 0));
}

#[test]
fn roles_go_by_position_and_names_come_from_the_release() {
    let roles = "[roles]\n'f(a: *mut c_int, b: *mut c_int) -> S' = { a = 'out', b = 'in_out' }";
    let rendered = run(&[&["f(b: *mut c_int, a: *mut c_int) -> S"]], roles).unwrap();
    let text = checked(&rendered, 0).unwrap();
    assert!(text.contains("pub unsafe fn f(a: &mut c_int) -> Result<c_int, Error>"), "{text}");
    assert!(text.contains("call!(f(&mut b, a) => b)"), "{text}");
}

#[test]
fn a_new_signature_loses_its_checked_form_until_its_proposal_is_decided() {
    let (old, new) = ("get(n: *mut c_int) -> S", "get(n: *mut usize, type: c_int) -> S");
    let releases: &[&[&str]] = &[&[old], &[new], &[new]];
    let roles = format!("[roles]\n'{old}' = {{ n = 'out' }}\n");
    let rendered = run(releases, &roles).unwrap();
    let text = checked(&rendered, 1).unwrap();
    assert!(text.contains("\nfn get() {}") && !text.contains("unsafe fn get"), "{text}");

    let [warning] = &rendered.warnings[..] else { panic!("{:?}", rendered.warnings) };
    let (advice, proposal) = warning.split_once('\n').unwrap();
    assert!(advice.contains("annotations/nvvm.toml"));
    assert_eq!(proposal, format!("\"{new}\" = {{ n = \"undecided\" }}"));
    let error = run(releases, &format!("{roles}{proposal}")).err().unwrap();
    assert!(error.contains("read the function's documentation"), "{error}");

    let decided = run(releases, &(roles + &proposal.replace("undecided", "out"))).unwrap();
    assert!(decided.warnings.is_empty() && checked(&decided, 1).unwrap().contains("fn get(type_"));
    assert_eq!(checked(&decided, 2), None);
}

#[test]
fn a_function_is_defined_again_when_what_its_roles_name_changes() {
    let functions = [
        "set(mode: c_uint) -> S",
        "name(text: *mut c_char) -> S",
        "list(items: *mut c_int) -> S",
        "same() -> S",
        "enum Mode size=4",
    ];
    let first = ["enum Mode::A = 1", "constant MAX: c_uint = 8", "count(n: *mut c_int) -> S"];
    let second = ["enum Mode::A = 2", "constant MAX: c_uint = 9", "count(n: *mut usize) -> S"];
    let roles = "[roles]
        'set(mode: c_uint) -> S' = { mode = 'enum(Mode)' }
        'name(text: *mut c_char) -> S' = { text = 'text(MAX)' }
        'list(items: *mut c_int) -> S' = { items = 'vec_sized(count)' }
        'same() -> S' = {}
        'count(n: *mut c_int) -> S' = { n = 'out' }
        'count(n: *mut usize) -> S' = { n = 'out' }";
    let [first, second] = [first, second].map(|own| [&functions[..], &own].concat());
    let rendered = run(&[&first, &second, &functions[..4]], roles).unwrap();

    let text = checked(&rendered, 1).unwrap();
    for part in ["fn set(mode: Mode)", "checked::buffer(9)", "fn list()"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!text.contains("fn same"));
    assert!(!rendered.bindings["src/v13_1/nvvm/functions.rs"].contains("fn set"));

    // The third release still has the raw functions, but nothing that their roles name.
    let text = checked(&rendered, 2).unwrap();
    for (name, lacks) in [("set", "`Mode`"), ("name", "`MAX`"), ("list", "`count`")] {
        assert!(text.contains(&format!("\nfn {name}() {{}}")), "{text}");
        let tells = |warning: &String| warning.contains(name) && warning.contains(lacks);
        assert!(rendered.warnings.iter().any(tells), "{:?}", rendered.warnings);
    }
}

#[test]
fn outputs_take_the_place_of_void_and_of_an_integer_status() {
    let functions = ["get(a: *mut c_int, b: *mut c_char)", "make(a: *mut u8) -> c_int"];
    let roles = "[roles]
        get = { a = 'out', b = 'text(8)' }
        make = { a = 'out', return = 'status' }";
    let rendered = run(&[&functions], roles).unwrap();
    let text = checked(&rendered, 0).unwrap();
    for part in [
        "fn get() -> Result<(c_int, String), Error>",
        "fn make() -> Result<u8, Error>",
        "integer_status!(make(&mut a), S)?;",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn a_note_stays_text() {
    let roles = "[roles]\n'f() -> S' = { note = \"<b> [x]\\nfn g() {}\" }";
    let rendered = run(&[&["f() -> S"]], roles).unwrap();
    let line = checked(&rendered, 0).unwrap().lines().find(|line| line.contains("fn g")).unwrap();
    assert!(line.starts_with("/// ") && !line.contains("[x]") && !line.contains(" <b>"), "{line}");
}

#[test]
fn a_bad_entry_is_an_error_that_names_the_file_the_function_and_the_fault() {
    let pair = "f(p: *mut c_int, n: c_int) -> S";
    for (prototype, roles, fault) in [
        (pair, "", "the pointer `p` has no role"),
        (pair, "p = 'slices(n)'", "did you mean `slice(count)`?"),
        (pair, "p = 'out?'", "unknown role `out?`"),
        (pair, "p = 'out[x]'", "unknown role"),
        (pair, "p = 'slice(n'", "unknown role"),
        (pair, "p = 3", "`p` must be text"),
        (pair, "p = 'out', constant = true", "must be an integer with the role `out`"),
        (pair, "p = 'raw', q = 'raw'", "unknown parameter `q`"),
        (pair, "p = 'slice(m)'", "unknown parameter `m`"),
        (pair, "p = 'slice(p)'", "`p` is the count"),
        (pair, "p = 'slice(n)', n = 'raw'", "`n` is the count"),
        (pair, "p = 'vec(n)'", "that is a pointer"),
        (pair, "p = 'str'", "pointer to `c_char`"),
        (pair, "p = 'raw', n = 'out'", "is for a pointer"),
        (pair, "p = 'enum(S)'", "is for an integer"),
        (pair, "p = 'raw', safe = true", "cannot be `safe`"),
        (pair, "p = 'raw', safe = 'yes'", "true or false"),
        (pair, "p = 'raw', return = 'sum'", "unknown return role"),
        (pair, "p = 'raw', return = 'count'", "signed integer"),
        (pair, "p = 'raw', return = 'text'", "pointer to `c_char`"),
        (pair, "p = 'out', return = 'ready(OK)'", "in place of a plain status"),
        (pair, "p = 'raw', return = 'status'", "plain integer"),
        (pair, "p = 'raw', cleanup = 'g'", "one `out` handle"),
        (pair, "p = 'out', cleanup = 'g'", "creates a pointer handle"),
        (pair, "p = 'bytes_nul(n)'", "bytes or `c_void`"),
        ("f() -> i64", "return = 'status'", "up to 32 bits"),
        ("f(p: *mut c_int) -> c_int", "p = 'out'", "in place of a plain status"),
        ("f(p: *mut c_int, n: *mut c_int)", "p = 'vec(n)'", "returns the status type"),
        ("f(p: *const c_int) -> S", "p = 'out'", "cannot be written"),
        ("f(p: *mut c_void) -> S", "p = 'out'", "a type with a size"),
        ("f(p: *mut c_int, n: *mut c_int) -> S", "p = 'slice(n)'", "by value"),
        ("f(p: *mut c_int, n: f32) -> S", "p = 'slice(n)'", "must be an integer"),
        ("f(p: *mut c_char, n: u8) -> S", "p = 'text(n, 256)'", "cannot hold 256"),
        ("f(p: *mut c_char) -> S", "p = 'text(0)'", "not a length"),
        ("f(p: *mut u8, q: *mut u8, n: *mut u8) -> S", "p = 'vec(n)', q = 'vec(n, 4)'", "share"),
    ] {
        let table = format!("[roles]\n'{prototype}' = {{ {roles} }}");
        let error = run(&[&[prototype]], &table).err().unwrap_or_else(|| panic!("{table}"));
        for part in ["annotations/nvvm.toml", "`f`", fault] {
            assert!(error.contains(part), "{table}: {part} is not in: {error}");
        }
    }
    for (table, fault) in [
        ("'f(' = {}", "not a prototype"),
        ("'f(a: u8)' = {}\n'f(b: u8)' = {}", "two entries"),
        ("'f(a: u8, ...)' = {}", "variadic"),
    ] {
        let error = run(&[&[pair]], &format!("[roles]\n{table}")).err().unwrap();
        assert!(error.contains(fault), "{error}");
    }
}
