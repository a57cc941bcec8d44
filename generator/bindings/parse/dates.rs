//! Finds the release that added each function, from headers that have a typedef for every revision
//! of a function.
//!
//! Those typedefs are named `<prefix><function>_v<1000 * major + 10 * minor>`, with a further
//! suffix for the per-thread default stream. The headers are searched as text, because the
//! preprocessor hides the oldest revisions.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use anyhow::{Context, Result};

use super::Job;
use crate::model::{Dates, Function, Item, MinorRelease};

/// The releases in which one function was added or revised.
#[derive(Default)]
struct Revisions {
    plain: BTreeSet<MinorRelease>,
    per_thread: BTreeSet<MinorRelease>,
}

pub fn fill<'a>(job: &Job, items: impl Iterator<Item = (&'a String, &'a mut Item)>) -> Result<()> {
    let Some(source) = &job.library.dates else { return Ok(()) };
    let mut all: HashMap<String, Revisions> = HashMap::new();
    for header in &source.headers {
        let Some(path) = job.find_header(header) else { continue };
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        for (name, release, is_plain) in
            words.filter_map(|word| revision(word.strip_prefix(&source.prefix)?))
        {
            let Revisions { plain, per_thread } = all.entry(name.to_owned()).or_default();
            (if is_plain { plain } else { per_thread }).insert(release);
        }
    }
    for (name, item) in items {
        if let Item::Function(function) = item {
            function.dates = dates(&all, name, function);
        }
    }
    Ok(())
}

fn revision(word: &str) -> Option<(&str, MinorRelease, bool)> {
    let (name, rest) = word.rsplit_once("_v")?;
    let digits = rest.split('_').next()?;
    let number: u16 = digits.parse().ok().filter(|number| *number >= 1000)?;
    Some((name, MinorRelease { major: number / 1000, minor: number % 1000 / 10 }, digits == rest))
}

/// The symbol `f` is the first revision of `f`, and `f_v2` its second.
fn dates(all: &HashMap<String, Revisions>, name: &str, function: &Function) -> Option<Dates> {
    let numbered = function.symbol.rsplit_once("_v");
    let numbered = numbered.and_then(|(stem, number)| Some((stem, number.parse::<usize>().ok()?)));
    let (stem, number) = numbered.unwrap_or((&function.symbol, 1));
    let revisions = all.get(stem)?;
    let symbol = *revisions.plain.iter().nth(number.checked_sub(1)?)?;
    let per_thread = revisions.per_thread.range(symbol..).next().copied();
    let first = all.get(name).and_then(|revisions| revisions.plain.first().copied());
    let per_thread_symbol = per_thread.filter(|_| function.per_thread_symbol.is_some());
    Some(Dates { name: first.unwrap_or(symbol), symbol, per_thread_symbol })
}
