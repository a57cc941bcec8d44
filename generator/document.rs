//! The files that people edit: bytes in as any editor saves them, text or typed TOML out.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

/// The largest real file, a snapshot, is a hundred times smaller.
const MAX_BYTES: u64 = 64 << 20;

const BOM: char = '\u{feff}';

/// The file's text as it was saved, byte order mark and line ends included. `None` if it is absent.
pub fn read(path: &Path) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| {
        bytes.reserve(file.metadata()?.len().min(MAX_BYTES) as usize + 1);
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes)
    });
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        outcome => outcome.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let (path, limit) = (path.display(), MAX_BYTES >> 20);
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{path} is over the limit of {limit} MiB");
    decode(bytes).map(Some).map_err(|line| anyhow!("{path}:{line}: not UTF-8; save it as UTF-8"))
}

/// Takes UTF-8, and the UTF-16 that PowerShell writes. The error is the first line that is neither.
fn decode(bytes: Vec<u8>) -> Result<String, usize> {
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                memchr::memchr_iter(b'\n', valid).count() + 1
            });
        }
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16(&units).map_err(|_| 1)
}

/// Whether two texts differ only in how they were saved.
pub fn same_text(a: &str, b: &str) -> bool {
    a == b || a.trim_start_matches(BOM).lines().eq(b.trim_start_matches(BOM).lines())
}

/// Replaces the file in one step. A link to it, and its permissions, stay as they are.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    // The name is fixed so that the next run reuses what a killed one left. Callers hold a lock.
    let draft = real.with_extension("codegen-draft");
    let write = || {
        let _ = fs::remove_file(&draft);
        let mut file = File::create_new(&draft)?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&real) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        fs::rename(&draft, &real)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(|cause| {
        anyhow!("cannot write {}: {cause}. Check its folder's space and rights", path.display())
    })
}

/// Reads a TOML file that must say `format = <format>`. Errors start with `name` and the line.
pub fn parse<T: DeserializeOwned>(name: &str, text: &str, format: u32) -> Result<T> {
    let text = text.trim_start_matches(BOM);
    let table = toml::de::DeTable::parse(text).map_err(|error| located(name, text, &error))?;
    // Checked first, since a newer format's keys would otherwise be reported as misspelt.
    let stated = table.get_ref().get("format").map(|value| &text[value.span()]);
    match stated.map(str::parse::<u32>) {
        Some(Ok(stated)) if stated == format => {}
        Some(Ok(stated)) if stated > format => bail!(
            "{name} has format {stated}, and this codegen reads format {format}; update codegen"
        ),
        Some(_) => bail!("{name} has an unknown format; write `format = {format}`"),
        None => {}
    }
    let has_format = stated.is_some();
    let value = T::deserialize(toml::de::Deserializer::from(table));
    let value = value.map_err(|error| located(name, text, &error))?;
    ensure!(has_format, "{name} does not state its format; begin it with `format = {format}`");
    Ok(value)
}

fn located(name: &str, text: &str, error: &toml::de::Error) -> anyhow::Error {
    if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        return anyhow!("{name}:{}: a merge conflict is unresolved; keep one side", index + 1);
    }
    let message = unknown_key(error.message()).unwrap_or_else(|| error.message().to_owned());
    let Some(before) = error.span().and_then(|span| text.get(..span.start)) else {
        return anyhow!("{name}: {message}");
    };
    let index = before.matches('\n').count();
    let line = text.lines().nth(index).unwrap_or_default().trim_start_matches([' ', '\t']);
    let line: String = line.chars().take(100).map(visible).collect();
    anyhow!("{name}:{}: {message}\n    {line}", index + 1)
}

/// The fault is often a character that cannot be seen, such as a no-break space.
fn visible(c: char) -> String {
    let hidden = (c.is_control() || c.is_whitespace()) && !matches!(c, ' ' | '\t');
    if hidden { c.escape_default().to_string() } else { c.to_string() }
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`" with a suggestion.
fn unknown_key(message: &str) -> Option<String> {
    let rest = message.strip_prefix("unknown ")?;
    let what = if rest.starts_with("field") { "key" } else { "value" };
    let mut quoted = rest.split('`').skip(1).step_by(2);
    let name = quoted.next()?;
    Some(unknown(what, name, &quoted.collect::<Vec<_>>()))
}

/// Says that `name` is not one of `valid`, and which of them may have been meant.
pub fn unknown(what: &str, name: &str, valid: &[&str]) -> String {
    let lower = name.to_lowercase();
    let scored = valid.iter().map(|valid| (strsim::jaro_winkler(&lower, valid), valid));
    let best = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    let choices = valid.join(", ");
    match best {
        Some((_, best)) => {
            format!("unknown {what} `{name}`; did you mean `{best}`? The choices are {choices}")
        }
        None => format!("unknown {what} `{name}`; the choices are {choices}"),
    }
}
