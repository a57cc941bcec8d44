//! Tests how a project's files are read and edited.

mod annotations;
mod edit;
