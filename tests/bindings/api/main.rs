//! Tests the generated crate as its users see it: what compiles, and what the types do.

mod cost;
mod features;
mod preludes;
mod releases;
mod safety;
mod statuses;
mod table;
mod typed;

use std::any::TypeId;

use ctk_testkit::committed_crate;
use ctk_testkit::package::Package;

fn same<A: 'static, B: 'static>() -> bool {
    TypeId::of::<A>() == TypeId::of::<B>()
}

/// Checks the lines of one program against the committed crate. A line that ends in a comment must
/// get the error or the warning that the comment names, and the others must get none.
#[track_caller]
fn assert_diagnostics(name: &str, target: &str, program: &str) {
    let package = Package::new(name, &committed_crate());
    let found = package.program("main", program).check(target);
    let mut codes: Vec<_> = found.iter().map(|it| (it.line, it.code.as_str())).collect();
    codes.sort();
    let lines = program.lines().zip(1..);
    let expected = lines.filter_map(|(line, number)| Some((number, line.split_once("// ")?.1)));
    let messages: String = found.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(codes, Vec::from_iter(expected), "{target}\n{messages}");
}
