//! The values of `--instantiate` and `--generic`, with which a user names kernels.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};

/// The value of one `--instantiate NAME=EXPRESSION` option.
#[derive(Clone)]
pub struct Instance {
    pub name: String,
    pub expression: String,
}

/// The value of one `--generic NAME=PATTERN` option.
#[derive(Clone)]
pub struct Family {
    pub name: String,
    /// Matches the names of launchers, with `*` for any text.
    pub pattern: String,
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl FromStr for Instance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, expression) = text.split_once('=').unwrap_or_default();
        let (name, expression) = (name.trim(), expression.trim().trim_start_matches('&'));
        let is_expression = !expression.is_empty()
            && !expression.contains([';', '{', '}', '#', '"', '\\'])
            && !["//", "/*"].iter().any(|comment| expression.contains(comment));
        ensure!(
            is_name(name) && is_expression,
            "write a name, `=` and a kernel, as in 'sum_f32=sum<float, 256>'"
        );
        Ok(Self { name: name.to_owned(), expression: expression.to_owned() })
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.expression)
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, pattern) = text.split_once('=').unwrap_or_default();
        let (name, pattern) = (name.trim(), pattern.trim());
        ensure!(
            is_name(name) && is_name(&pattern.replace(['*', '?'], "_")),
            "write a name, `=` and a pattern of launchers, as in 'affine=affine_*'"
        );
        Ok(Self { name: name.to_owned(), pattern: pattern.to_owned() })
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.pattern)
    }
}
