//! Reads the names, numbers and types on one line of a snapshot.

use std::borrow::Cow;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, ensure};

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

/// The unread rest of a line. It never starts with a space.
#[derive(Clone)]
pub struct Cursor<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { rest: line.trim_ascii(), depth: 0 }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_ascii_start();
        taken
    }

    fn span(&self, inside: impl Fn(char) -> bool) -> &'a str {
        &self.rest[..self.rest.find(|c| !inside(c)).unwrap_or(self.rest.len())]
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.rest {
            "" => anyhow!("expected {what}, but the line ends"),
            rest => anyhow!("expected {what} at {}", excerpt(rest)),
        }
    }

    pub fn is_at(&self, token: &str) -> bool {
        self.rest.starts_with(token)
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.take(token.len());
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
        let token = self.span(|c| !matches!(c, ' ' | ',' | ']' | '}'));
        let value = read(token).ok_or_else(|| self.expected(what))?;
        self.take(token.len());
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
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let plain = self.rest.bytes().take_while(is_plain).count();
        let others = Self { rest: &self.rest[plain..], ..*self }.span(is_name_char);
        match plain + others.len() {
            0 if self.is_at("\"") => self.text().map(Cow::Owned),
            0 => Err(self.expected("a name")),
            length => Ok(self.take(length).into()),
        }
    }

    /// The name after `label`, as in `tag=name`.
    pub fn labelled(&mut self, label: &str) -> Result<String> {
        self.expect(label)?;
        Ok(self.name()?.into_owned())
    }

    pub fn text(&mut self) -> Result<String> {
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = strings.next().and_then(Result::ok);
        let text = text.ok_or_else(|| self.expected("text in quotes"))?;
        self.take(strings.byte_offset());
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
