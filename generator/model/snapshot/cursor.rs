//! Reads the names, numbers and types on one line of a snapshot.

use std::borrow::Cow;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::scan::Bytes;
use super::syntax::is_name_char;
use crate::model::{Access, Param, Part, Scalar, Signature, Step, Type, Value};

/// How deep pointers, arrays and callbacks may nest in one type. Real toolkits stay under 8.
pub const MAX_NESTING: usize = 128;

/// The inverse of [`Type`]'s `Display`.
pub fn read_type(text: &str) -> Result<Type> {
    let mut cursor = Cursor::new(text);
    let ty = cursor.ty().and_then(|ty| cursor.end().map(|()| ty));
    ty.with_context(|| format!("{} is not a type such as `*const c_char`", excerpt(text)))
}

/// The inverse of [`Signature`]'s `Display`.
pub fn read_signature(text: &str) -> Result<Signature> {
    let mut cursor = Cursor::new(text);
    let signature = cursor.signature().and_then(|signature| cursor.end().map(|()| signature));
    signature.with_context(|| {
        format!("{} is not a signature such as `(size: usize) -> c_int`", excerpt(text))
    })
}

/// The start of `text`, safe to show on a terminal.
fn excerpt(text: &str) -> String {
    let shown = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    let start: String = text.chars().take(60).map(shown).collect();
    format!("`{start}{}`", if text.chars().nth(60).is_some() { "..." } else { "" })
}

static SPACE: Bytes = Bytes::only(b" \t\n\x0c\r");
static TOKEN: Bytes = Bytes::all_except(b" ,]}");
static ASCII_NAME: Bytes =
    Bytes::only(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$");

/// A place in a line. It is never at a space.
#[derive(Clone)]
pub struct Cursor<'a> {
    line: &'a str,
    bytes: &'a [u8],
    at: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        let line = line.trim_ascii();
        Self { line, bytes: line.as_bytes(), at: 0, depth: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    fn move_to(&mut self, offset: usize) {
        self.at = SPACE.end(self.bytes, offset);
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.rest() {
            "" => anyhow!("expected {what}, but the line ends"),
            rest => anyhow!("expected {what} at {}", excerpt(rest)),
        }
    }

    pub fn is_at(&self, token: &str) -> bool {
        let (mut token, mut at) = (token.as_bytes(), self.at);
        while let [byte, rest @ ..] = token {
            if at == self.bytes.len() || self.bytes[at] != *byte {
                return false;
            }
            (token, at) = (rest, at + 1);
        }
        true
    }

    pub fn is_done(&self) -> bool {
        self.at == self.bytes.len()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.move_to(self.at + token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn end(&self) -> Result<()> {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    /// The next run of characters up to a space, a comma or a bracket, if `read` can parse it.
    pub fn token<T>(&mut self, what: &str, read: impl Fn(&'a str) -> Option<T>) -> Result<T> {
        let end = TOKEN.end(self.bytes, self.at);
        let Some(value) = read(&self.line[self.at..end]) else { return Err(self.expected(what)) };
        self.move_to(end);
        Ok(value)
    }

    /// The number after `label`, as in `size=4`.
    pub fn number<T: FromStr>(&mut self, label: &str) -> Result<T> {
        self.expect(label)?;
        self.token("a number in range", |token| token.parse().ok())
    }

    /// A name, bare or in quotes.
    pub fn name(&mut self) -> Result<Cow<'a, str>> {
        // Nearly every name is ASCII, which needs no decoding.
        let (start, mut end) = (self.at, ASCII_NAME.end(self.bytes, self.at));
        if end < self.bytes.len() && !self.bytes[end].is_ascii() {
            end = self.line.len() - self.line[end..].trim_start_matches(is_name_char).len();
        }
        if end > start {
            self.move_to(end);
            Ok(Cow::Borrowed(&self.line[start..end]))
        } else if self.is_at("\"") {
            self.text().map(Cow::Owned)
        } else {
            Err(self.expected("a name"))
        }
    }

    /// The name after `label`, as in `tag=name`.
    pub fn labelled(&mut self, label: &str) -> Result<String> {
        self.expect(label)?;
        Ok(self.name()?.into_owned())
    }

    pub fn text(&mut self) -> Result<String> {
        let mut strings = serde_json::Deserializer::from_str(self.rest()).into_iter::<String>();
        let text = strings.next().and_then(Result::ok);
        let text = text.ok_or_else(|| self.expected("text in quotes"))?;
        self.move_to(self.at + strings.byte_offset());
        Ok(text)
    }

    pub fn value(&mut self) -> Result<Value> {
        if self.is_at("\"") {
            return self.text().map(Value::Text);
        }
        if !self.eat("{") {
            return self.figure("a number in range, or text in quotes");
        }
        let mut parts = Vec::new();
        while !self.eat("}") {
            if !parts.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `}`"));
            }
            let mut path = vec![Step::Field(self.labelled(".")?)];
            while !self.eat("=") {
                if self.is_at("[") {
                    path.push(Step::Index(self.number("[")?));
                    self.expect("]")?;
                } else {
                    path.push(Step::Field(self.labelled(".")?));
                }
            }
            parts.push(Part { path, value: self.figure("a number in range")? });
        }
        Ok(Value::Parts(parts))
    }

    /// An integer or a float.
    fn figure(&mut self, what: &str) -> Result<Value> {
        self.token(what, |token| {
            if token.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
                token.parse().ok().map(Value::Int)
            } else {
                token.parse().ok().map(Value::Float)
            }
        })
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.depth += 1;
        ensure!(self.depth <= MAX_NESTING, "a type nests deeper than the limit of {MAX_NESTING}");
        let ty = if self.eat("*const ") {
            Type::Pointer(Access::Const, self.ty()?.into())
        } else if self.eat("*mut ") {
            Type::Pointer(Access::Mut, self.ty()?.into())
        } else if self.eat("[") {
            let array = Type::Array(self.ty()?.into(), self.number(";")?);
            self.expect("]")?;
            array
        } else {
            match self.name().map_err(|_| self.expected("a type"))? {
                Cow::Owned(quoted) => Type::Named(quoted),
                Cow::Borrowed("c_void") => Type::Void,
                Cow::Borrowed("fn") if self.is_at("(") => Type::Callback(self.signature()?.into()),
                Cow::Borrowed(name) => {
                    Scalar::from_rust_name(name).map_or_else(|| Type::named(name), Type::Scalar)
                }
            }
        };
        self.depth -= 1;
        Ok(ty)
    }

    pub fn signature(&mut self) -> Result<Signature> {
        self.expect("(")?;
        let (mut params, mut variadic) = (Vec::new(), false);
        while !variadic && !self.is_at(")") {
            if !params.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            variadic = self.eat("...");
            if !variadic {
                let name = self.name()?.into_owned();
                self.expect(":")?;
                params.push(Param { name, ty: self.ty()? });
            }
        }
        self.expect(")")?;
        let returns = if self.eat("->") { self.ty()? } else { Type::Void };
        Ok(Signature { params, variadic, returns })
    }
}
