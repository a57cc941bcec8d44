//! The embedded templates, and the filters that keep text from becoming code or markup.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::doxygen;

macro_rules! templates {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../templates/", $name, ".j2")))),*]
    };
}

const TEMPLATES: &[(&str, &str)] = templates!(
    "Cargo.toml" "README.md" "explanations.md" "lib.rs" "libraries.rs" "module.rs" "release.rs" "status.rs"
);

pub struct Templates(Environment<'static>);

impl Templates {
    pub fn new() -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("literal", literal);
        environment.add_filter("markdown", |text: &str| doxygen::escape(text));
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        Ok(Self(environment))
    }

    /// The text ends in one newline, and is the same from a checkout made with `core.autocrlf`.
    pub fn render(&self, name: &str, context: Value) -> Result<String> {
        let text = self
            .0
            .get_template(name)?
            .render(context)
            .with_context(|| format!("cannot render {name}"))?;
        Ok(format!("{}\n", text.trim_end().replace("\r\n", "\n")))
    }
}

/// A string, a number or a list of them, as Rust source.
fn literal(value: &Value) -> String {
    match (value.as_str(), value.try_iter()) {
        (Some(text), _) => format!("{text:?}"),
        (None, Ok(items)) => {
            format!("[{}]", items.map(|item| literal(&item)).collect::<Vec<_>>().join(", "))
        }
        (None, Err(_)) => value.to_string(),
    }
}
