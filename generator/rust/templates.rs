//! Renders the embedded templates, with filters that escape text for Rust, TOML and Markdown.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value};

use crate::common::embedded;
use crate::doxygen;

pub struct Templates(pub Environment<'static>);

impl Templates {
    /// `crate_name` replaces `ctk-bindings` in the templates.
    pub fn new(crate_name: String) -> Result<Self> {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("literal", literal);
        environment.add_filter("toml", |text: &str| toml::Value::from(text).to_string());
        environment.add_filter("markdown", |text: &str| doxygen::escape(text));
        environment.set_loader(move |name| {
            let text = embedded::text(&embedded::TEMPLATES, &format!("{name}.j2"));
            Ok(text.map(|text| embedded::for_crate(text, &crate_name)))
        });
        Ok(Self(environment))
    }

    /// Renders a template. The result ends in exactly one newline.
    pub fn render(&self, name: &str, context: Value) -> Result<String> {
        let text = self
            .0
            .get_template(name)?
            .render(context)
            .with_context(|| format!("cannot render {name}"))?;
        Ok(format!("{}\n", with_line_feeds(text.trim_end())))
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

/// Converts CRLF line ends, so that a checkout made with `core.autocrlf` generates the same bytes.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}
