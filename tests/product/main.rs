//! Tests of the `switchback` program as a user meets it.

mod command_line;
mod program;
