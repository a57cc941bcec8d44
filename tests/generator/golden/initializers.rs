//! Constants that are structs: each is bound exactly, or skipped with its reason.

use ctk_codegen::model::Target;
use ctk_codegen::model::snapshot::value_text;

use super::exact::Header;

const TYPES: &str = "
    typedef struct { int x, y; } Point;
    typedef struct { unsigned size; Point at; void *data; void (*call)(void); float f; } Config;
    typedef union { char *text; long long number; } Either;
    typedef struct { char bytes[100000]; } Huge;
    typedef struct { long double x; } Precise;
    #define POINT(x) { x, x }
";

fn defining<'a>(bodies: impl Iterator<Item = &'a str>) -> Header {
    let defines = bodies.enumerate().map(|(n, body)| format!("#define M{n} {body}\n"));
    Header::new(&format!("{TYPES}{}#define LAST 1\n", String::from_iter(defines)))
}

#[test]
fn what_cannot_be_bound_exactly_is_skipped() {
    let cases = [
        ("{ 1, 2 }", "does not tell its type"),
        ("{ sizeof(Point), 4 }", "does not tell its type"),
        ("{ 0, { sizeof(Config) } }", "does not tell its type"),
        ("{ sizeof(Config), 4 }", "fits `Config`; name its type"),
        ("{ sizeof(Config), { 1, 2, 3 } }", "fits `Config`"),
        ("{ sizeof(Config), { 1.5 } }", "fits `Config`"),
        ("{ sizeof(Config), { { 1 } } }", "fits `Config`"),
        ("{ sizeof(Config), .data = 4 }", "fits `Config`"),
        ("(Point){ unknown }", "fits `Point`"),
        ("(Config){ .data = \"text\" }", "an address"),
        ("(Config){ .call = (void (*)(void))1 }", "an address"),
        ("(Config){ .f = __builtin_nanf(\"1\") }", "no number that Rust can write"),
        ("(Either){ \"text\" }", "an address"),
        ("(Point){ __LINE__ }", "when, where or by what"),
        ("(int[]){ 1 }", "no struct or union"),
        ("(Huge){ 0 }", "too many numbers"),
        ("(Precise){ 1 }", "needs `Precise`"),
        ("{ run(); }", "no value"),
    ];
    let header = defining(cases.iter().map(|it| it.0));
    for (n, (_, why)) in cases.iter().enumerate() {
        header.skips(&format!("M{n}"), &Target::ALL, why);
    }
    header.skips("LAST", &[], "");
}

#[test]
fn the_rules_of_initialization_are_cs() {
    let cases = [
        ("{ .at.y = 2, .size = sizeof(Config) }", "{.size = 40, .at.y = 2}"),
        ("(Config){ 1, 2, 3, (void *)4 }", "{.size = 1, .at.x = 2, .at.y = 3, .data = 4}"),
        ("(const Point){ 1, 2, .x = 0 }", "{.y = 2}"),
        ("(Either){ .text = \"}\", .number = -1 }", "{.number = -1}"),
        ("(Config){ .f = __builtin_nanf(\"\") }", "{.f = NaN}"),
        ("((Point)POINT(','))", "{.x = 44, .y = 44}"),
        ("M2", "{.y = 2}"),
    ];
    let header = defining(cases.iter().map(|it| it.0));
    for (n, (body, value)) in cases.iter().enumerate() {
        assert_eq!(value_text(header.value(&format!("M{n}"))), *value, "{body}");
    }
}

#[test]
fn a_variable_keeps_the_value_that_it_had_where_it_stands() {
    let header = Header::new(
        "enum { ONE = 1 }; static const short TWO = 2; struct P { int x, y; float f; };
         static const struct P __attribute__((unused)) A = { ONE, .y = TWO, 1e-45f }, UNSET;
         static const struct { union { int i; double d; }; } B = { .d = 0.1 + 0.2 };
         static struct P MUTABLE = { 1 };
         #define x y
         #define TWO 3\n",
    );
    assert_eq!(value_text(header.value("A")), "{.x = 1, .y = 2, .f = 1.401298464324817e-45}");
    assert_eq!(value_text(header.value("B")), "{.anon.d = 0.30000000000000004}");
    header.skips("UNSET", &Target::ALL, "no initializer");
    header.skips("MUTABLE", &Target::ALL, "a variable");
}
