//! Writes the page that lists each value which differs between major releases.

use crate::common::progress::list;
use crate::compat::{Catalog, Treatment, changed_values};
use crate::doxygen::escape;
use crate::model::snapshot::value_text;

pub const FILE_NAME: &str = "values-across-majors.md";

pub fn page<'a>(catalog: &Catalog, libraries: impl Iterator<Item = &'a str>) -> String {
    let mut page = "# Values that differ between major releases\n\n\
        A program may get a library of another major release than its bindings. These constants, \
        enumerators and status codes do not have one value in all the releases that it may get.\n"
        .to_owned();
    for library in libraries {
        let changed = changed_values(catalog, library);
        if !changed.is_empty() {
            page +=
                &format!("\n## {library}\n\n| name | values | treatment |\n| --- | --- | --- |\n");
        }
        for value in changed {
            let runs = value.values.iter();
            let runs = runs.map(|(release, value)| format!("{} from {release}", value_text(value)));
            let treatment = match value.treatment {
                Treatment::NeverMixed => {
                    "The library never comes from another major release.".into()
                }
                Treatment::Refused => "Refused: the functions that take it fail there.".into(),
                Treatment::Translated => "Translated for the loaded library.".into(),
                Treatment::Harmless(reason) => format!("Harmless: {reason}"),
                Treatment::Unexplained => "Not explained yet.".to_owned(),
            };
            let cells = [value.name, &list(runs), &treatment].map(escape);
            page += &format!("| {} |\n", cells.join(" | "));
        }
    }
    page
}
