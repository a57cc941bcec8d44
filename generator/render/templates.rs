//! The embedded templates, and the filters that keep text from becoming code or markup.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::common::embedded;
use crate::doxygen;

pub struct Templates(Environment<'static>);

impl Templates {
    pub fn new() -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("literal", literal);
        environment.add_filter("markdown", |text: &str| doxygen::escape(text));
        environment.set_loader(|name| {
            Ok(embedded::text(&embedded::TEMPLATES, &format!("{name}.j2")).map(str::to_owned))
        });
        Ok(Self(environment))
    }

    /// The text ends in one newline.
    pub fn render(&self, name: &str, context: Value) -> Result<String> {
        let text = self
            .0
            .get_template(name)?
            .render(context)
            .with_context(|| format!("cannot render {name}"))?;
        Ok(format!("{}\n", super::with_line_feeds(text.trim_end())))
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
