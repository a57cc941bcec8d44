//! The tables that explain each library's status codes.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CodeRow {
    pub value: i64,
    pub name: String,
    pub explanation: Option<String>,
    pub hint: Option<String>,
}

/// One library's codes over all releases.
#[derive(Serialize)]
pub struct StatusPage {
    pub library: String,
    pub title: String,
    pub type_name: String,
    /// Each with the releases that have it, unless all do.
    pub rows: Vec<(CodeRow, Option<String>)>,
}
