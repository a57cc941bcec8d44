//! Reads the fact that one line of a snapshot states.

use std::borrow::Cow;

use anyhow::Result;

use super::cursor::Cursor;
use crate::model::*;

/// What a line adds to an item that an earlier line declared.
#[derive(Clone)]
pub enum Detail {
    Enumerator(Enumerator),
    Field(Field),
    Symbol(String),
    PerThreadSymbol(String),
    Wraps(String),
    Dates(Dates),
    Deprecated,
    Group(String),
    Statuses(Vec<String>),
    Related(Vec<String>),
}

pub enum Fact {
    Item(Item),
    Detail(Detail),
}

/// Reads a line up to its list of targets, and gives the item's name and the fact about it.
pub fn read_fact<'a>(line: &mut Cursor<'a>) -> Result<(Cow<'a, str>, Fact)> {
    let start = line.clone();
    let keyword = line.token("a word", Some)?;
    let name = line.name().map_err(|_| start.expected("a kind of fact and a name"))?;
    if let Some(detail) = detail(keyword, line)? {
        return Ok((name, Fact::Detail(detail)));
    }
    let item = match keyword {
        "constant" => {
            let ty = line.eat(":").then(|| line.ty()).transpose()?;
            line.expect("=")?;
            Item::Constant(Constant { ty, value: line.value()? })
        }
        "enum" => {
            Item::Enum(Enum { size: line.number("size=")?, tag: tag(line)?, enumerators: vec![] })
        }
        "function" => Item::Function(Function {
            symbol: name.to_string(),
            per_thread_symbol: None,
            wraps: None,
            dates: None,
            signature: line.signature()?,
            deprecated: false,
            notes: Notes::default(),
        }),
        "struct" | "union" => Item::Record(Record {
            kind: if keyword == "union" { RecordKind::Union } else { RecordKind::Struct },
            size: line.number("size=")?,
            align: line.number("align=")?,
            tag: tag(line)?,
            fields: Vec::new(),
        }),
        "typedef" => Item::Typedef(line.expect("=").and_then(|()| line.ty())?),
        "handle" => Item::Handle { tag: line.labelled("tag=")? },
        "opaque" => Item::Opaque { tag: line.labelled("tag=")? },
        "import" => Item::Import { library: line.labelled("from=")? },
        "skipped" => Item::Skipped { reason: line.text()? },
        _ => return Err(start.expected("a kind of fact")),
    };
    Ok((name, Fact::Item(item)))
}

fn detail(keyword: &str, line: &mut Cursor) -> Result<Option<Detail>> {
    Ok(Some(match keyword {
        "enum" if line.is_at("::") => Detail::Enumerator(enumerator(line)?),
        "struct" | "union" if line.is_at(".") => Detail::Field(field(line)?),
        "function" if line.eat("symbol") => Detail::Symbol(line.labelled("=")?),
        "function" if line.eat("per-thread") => Detail::PerThreadSymbol(line.labelled("=")?),
        "function" if line.eat("wraps") => Detail::Wraps(line.labelled("=")?),
        "since" => Detail::Dates(dates(line)?),
        "function" if line.eat("deprecated") => Detail::Deprecated,
        "note" if line.is_at("group ") => Detail::Group(line.labelled("group")?),
        "note" if line.eat("statuses ") => Detail::Statuses(names(line)?),
        "note" if line.eat("related ") => Detail::Related(names(line)?),
        _ => return Ok(None),
    }))
}

fn dates(line: &mut Cursor) -> Result<Dates> {
    let release = |line: &mut Cursor, label| {
        line.expect(label)?;
        line.token("a minor release", |token| {
            let (major, minor) = token.split_once('.')?;
            Some(MinorRelease { major: major.parse().ok()?, minor: minor.parse().ok()? })
        })
    };
    let (name, symbol) = (release(line, "name=")?, release(line, "symbol=")?);
    let per_thread = line.is_at("per-thread").then(|| release(line, "per-thread="));
    Ok(Dates { name, symbol, per_thread_symbol: per_thread.transpose()? })
}

fn enumerator(line: &mut Cursor) -> Result<Enumerator> {
    let (name, value) = (line.labelled("::")?, line.number("=")?);
    let hex = |token| u32::from_str_radix(token, 16).ok();
    let fingerprint = line.eat("comment=").then(|| line.token("a digest", hex)).transpose()?;
    Ok(Enumerator { name, value, fingerprint })
}

fn field(line: &mut Cursor) -> Result<Field> {
    let name = line.labelled(".")?;
    line.expect(":")?;
    let (ty, offset) = (line.ty()?, line.number("offset=")?);
    let bits = match line.is_at("shift=") {
        true => Some(Bits { shift: line.number("shift=")?, width: line.number("width=")? }),
        false => None,
    };
    Ok(Field { name, ty, offset, bits, anonymous: line.eat("anonymous") })
}

fn tag(line: &mut Cursor) -> Result<Option<String>> {
    line.is_at("tag=").then(|| line.labelled("tag=")).transpose()
}

fn names(line: &mut Cursor) -> Result<Vec<String>> {
    let mut names = Vec::new();
    while !line.is_done() && !line.is_at("@") {
        names.push(line.name()?.into_owned());
    }
    Ok(names)
}

/// Adds the detail to the item. Returns `None` on a mismatch, such as a field for a function.
pub fn apply(item: &mut Item, detail: Detail) -> Option<()> {
    match (item, detail) {
        (Item::Enum(item), Detail::Enumerator(enumerator)) => item.enumerators.push(enumerator),
        (Item::Record(item), Detail::Field(field)) => item.fields.push(field),
        (Item::Function(item), Detail::Symbol(name)) => item.symbol = name,
        (Item::Function(item), Detail::PerThreadSymbol(name)) => {
            item.per_thread_symbol = Some(name)
        }
        (Item::Function(item), Detail::Wraps(name)) => item.wraps = Some(name),
        (Item::Function(item), Detail::Dates(dates)) => item.dates = Some(dates),
        (Item::Function(item), Detail::Deprecated) => item.deprecated = true,
        (Item::Function(item), Detail::Group(name)) => item.notes.group = Some(name),
        (Item::Function(item), Detail::Statuses(names)) => item.notes.statuses = names,
        (Item::Function(item), Detail::Related(names)) => item.notes.related = names,
        _ => return None,
    }
    Some(())
}
