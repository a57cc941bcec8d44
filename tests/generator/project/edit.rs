//! Adding a release to a manifest keeps the rest of its text.

use ctk_codegen::project::manifest::with_releases;

fn edited(text: &str, release: &str) -> String {
    with_releases(text, &[release.parse().unwrap()]).unwrap()
}

#[test]
fn a_list_on_one_line_stays_sorted() {
    let text = "releases = [\"2.1.0\", \"2.3.0\"] # ours\n";
    assert_eq!(edited(text, "2.0.0"), "releases = [\"2.0.0\", \"2.1.0\", \"2.3.0\"] # ours\n");
    assert_eq!(edited(text, "2.2.0"), "releases = [\"2.1.0\", \"2.2.0\", \"2.3.0\"] # ours\n");
    assert_eq!(edited(text, "2.10.0"), "releases = [\"2.1.0\", \"2.3.0\", \"2.10.0\"] # ours\n");
    assert_eq!(edited(text, "2.3.1"), "releases = [\"2.1.0\", \"2.3.1\"] # ours\n");
    assert_eq!(edited(text, "2.3.0"), text);
}

#[test]
fn comments_stay_with_their_entries() {
    let text = "releases = [\n  '2.1.0', # old\n  # new\n  '2.3.0', # last\n]\n";
    assert_eq!(edited(text, "2.2.0"), text.replace("# old\n", "# old\n  \"2.2.0\",\n"));
    assert_eq!(edited(text, "2.4.0"), text.replace("# last\n", "# last\n  \"2.4.0\",\n"));
    assert_eq!(edited(text, "2.3.1"), text.replace("'2.3.0'", "\"2.3.1\""));
    let no_comma = "releases = [\n  '2.1.0' # old\n]\n";
    assert_eq!(edited(no_comma, "2.2.0"), "releases = [\n  '2.1.0', # old\n  \"2.2.0\"\n]\n");
}

#[test]
fn a_byte_order_mark_and_line_ends_stay() {
    let text = "\u{feff}# top\r\nformat = 1\r\nreleases = []\r\n";
    assert_eq!(edited(text, "2.0.0"), text.replace("[]", "[\"2.0.0\"]"));
}

#[test]
fn a_missing_list_goes_before_the_tables() {
    let text = "format = 1\n\n[libraries.a]\n";
    assert_eq!(edited(text, "2.0.0"), "format = 1\nreleases = [\"2.0.0\"]\n\n[libraries.a]\n");
}
