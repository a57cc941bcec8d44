//! A snapshot's header and last line: the library and release, the inputs that it was made from,
//! and a checksum that reveals lost or edited lines.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;

use anyhow::{Error, Result, anyhow, bail, ensure};
use crc32fast::Hasher;

use super::cursor::Cursor;
use super::syntax::word;
use crate::common::files::BOM;
use crate::model::{Api, Release, Target, TargetSet};

/// A snapshot's first line is this text, followed by the format number.
pub const MAGIC: &str = "ctk-codegen snapshot";
pub const FORMAT: u32 = 2;

/// The largest snapshot that is read. Real ones are under 1 MiB.
pub const MAX_BYTES: usize = 64 << 20;

const REMEDY: &str = "restore the file from version control, or delete it and run `codegen --all`";

/// What a snapshot was made from. While that stays the same, parsing again would change nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The wheels that were parsed, each as `name==version`.
    pub wheels: Vec<String>,
    /// A digest of the wheels' pins, the parser's version, and the project's settings for the parser.
    pub inputs: String,
}

/// The error for a snapshot that parses, but has lost lines or was edited.
#[derive(Debug)]
pub struct Damaged(pub String);

impl fmt::Display for Damaged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the snapshot {}; {REMEDY}", self.0)
    }
}

pub struct Envelope<'a> {
    /// The library, release and targets, without any items.
    pub api: Api,
    pub origin: Option<Origin>,
    /// The release of the base snapshot, which has the items that this snapshot does not mention.
    pub based_on: Option<Release>,
    /// The base snapshot's facts. The store fills in this field and the next two.
    pub base_facts: &'a str,
    /// The [`sum`] of the base snapshot's facts.
    pub base_sum: Hasher,
    /// Caches the parsed base for the next snapshot that is based on it.
    pub base_model: Option<&'a Cell<Option<Api>>>,
    pub facts: &'a str,
    /// How many lines come before the facts.
    pub head_lines: usize,
    head: &'a str,
    checksum: Option<u32>,
}

/// The whole text of a snapshot. `base` is the release that it is based on, with the facts of that release.
pub fn wrap(
    api: &Api,
    facts: &str,
    origin: Option<&Origin>,
    base: Option<(Release, &str)>,
) -> String {
    let targets: String = api.targets.into_iter().flat_map(|t| [" ", t.short_name()]).collect();
    let (library, release) = (word(&api.library), api.release);
    let mut head =
        format!("{MAGIC} {FORMAT}\nlibrary {library}\nrelease {release}\ntargets{targets}\n");
    if let Some(Origin { wheels, inputs }) = origin {
        let wheels: String = wheels.iter().flat_map(|wheel| [" ", wheel]).collect();
        head += &format!("inputs {inputs}{wheels}\n");
    }
    head.extend(base.map(|(release, _)| format!("based-on {release}\n")));
    format!(
        "{head}{facts}\nend {:08x}\n",
        checksum(&head, facts, &sum(base.map_or("", |it| it.1).trim_ascii()))
    )
}

fn checksum(head: &str, facts: &str, base_sum: &Hasher) -> u32 {
    let mut all = sum(head);
    all.combine(&sum(facts.trim_ascii()));
    all.combine(base_sum);
    all.finalize()
}

/// The CRC-32 of the text. CRLF line ends give the same result as LF.
pub fn sum(text: &str) -> Hasher {
    let mut hasher = Hasher::new();
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => hasher.update(text.replace("\r\n", "\n").as_bytes()),
        None => hasher.update(text.as_bytes()),
    }
    hasher
}

/// Adds the line number and the remedy to an error.
pub fn damage_at(line: usize) -> impl Fn(Error) -> Error {
    move |error| anyhow!("line {line}: {error:#}; {REMEDY}")
}

impl<'a> Envelope<'a> {
    pub fn open(text: &'a str) -> Result<Self> {
        let limit = MAX_BYTES >> 20;
        ensure!(
            text.len() <= MAX_BYTES,
            "the snapshot is larger than the limit of {limit} MiB; {REMEDY}"
        );
        if let Some(start) = conflict_marker(text) {
            let line = text[..start].matches('\n').count() + 1;
            bail!(
                "line {line}: a merge conflict marker; take either side, then run `codegen --all`"
            );
        }
        let text = text.trim_start_matches(BOM);
        let mut head = Head { rest: text, lines: 0 };
        let format: u32 = head.line(MAGIC, |line| line.number(""))?;
        ensure!(
            format == FORMAT,
            "line 1: the snapshot has format {format}, and this codegen reads up to format {FORMAT}; \
             install a newer codegen"
        );
        let release = |line: &mut Cursor| line.token("a release", |token| token.parse().ok());
        let api = Api {
            library: head.line("library", Cursor::name)?.into_owned(),
            release: head.line("release", release)?,
            targets: head.line("targets", |line| targets(line, TargetSet::ALL))?,
            items: Default::default(),
        };
        let origin = head.optional("inputs ", origin)?;
        let based_on = head.optional("based-on ", release)?;
        let end = head.rest.trim_ascii_end().rsplit_once("\nend ");
        let end = end.and_then(|(facts, sum)| Some((facts, u32::from_str_radix(sum, 16).ok()?)));
        let (facts, checksum) = (end.map_or(head.rest, |end| end.0), end.map(|end| end.1));
        let (head_lines, head) = (head.lines, &text[..text.len() - head.rest.len()]);
        Ok(Self {
            api,
            origin,
            based_on,
            base_facts: "",
            base_sum: Hasher::new(),
            base_model: None,
            facts,
            head_lines,
            head,
            checksum,
        })
    }

    /// The byte range of the facts in `text`, which must be the text passed to [`Self::open`].
    pub fn span(&self, text: &str) -> Range<usize> {
        let start = text.len() - text.trim_start_matches(BOM).len() + self.head.len();
        start..start + self.facts.len()
    }

    /// Fails if the checksum is missing, or does not match the header and the facts.
    pub fn verify(&self) -> Result<()> {
        match self.checksum {
            Some(written) if written == checksum(self.head, self.facts, &self.base_sum) => Ok(()),
            Some(_) => bail!(Damaged("was changed or has lost lines, by its checksum".into())),
            None => bail!(Damaged("is cut off, as it has no `end` line".into())),
        }
    }
}

struct Head<'a> {
    rest: &'a str,
    lines: usize,
}

impl<'a> Head<'a> {
    fn line<T>(&mut self, label: &str, read: impl Fn(&mut Cursor<'a>) -> Result<T>) -> Result<T> {
        let (text, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        *self = Self { rest, lines: self.lines + 1 };
        let mut line = Cursor::new(text);
        let value = line.expect(label).and_then(|()| read(&mut line));
        value.and_then(|value| line.end().map(|()| value)).map_err(damage_at(self.lines))
    }

    fn optional<T>(
        &mut self,
        label: &str,
        read: impl Fn(&mut Cursor<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.rest.starts_with(label).then(|| self.line(label, read)).transpose()
    }
}

fn origin(line: &mut Cursor) -> Result<Origin> {
    let word =
        |line: &mut Cursor| line.token("a word", |it| (!it.is_empty()).then(|| it.to_owned()));
    let mut origin = Origin { inputs: word(line)?, wheels: Vec::new() };
    while !line.is_done() {
        origin.wheels.push(word(line)?);
    }
    Ok(origin)
}

/// The offset of the first git conflict marker.
fn conflict_marker(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'<', b'|', bytes).find(|&at| {
        let marker = bytes[at..].starts_with(b"<<<<<<<") || bytes[at..].starts_with(b"|||||||");
        marker && (at == 0 || bytes[at - 1] == b'\n')
    })
}

/// Reads the rest of the line as a list of targets, which must be among `all`.
pub fn targets(line: &mut Cursor, all: TargetSet) -> Result<TargetSet> {
    let mut set = TargetSet::NONE;
    while !line.is_done() {
        let more = line.token("a target of this snapshot", |token| {
            let named = match token {
                "linux" => TargetSet::LINUX,
                "windows" => TargetSet::WINDOWS,
                _ => token.parse::<Target>().ok()?.into(),
            };
            Some(named & all).filter(|named| !named.is_empty())
        })?;
        set = set | more;
    }
    Ok(set)
}
