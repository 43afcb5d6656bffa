//! The `limen` program, tested from outside. The tests share a process, so none may rely on its working directory.

mod common;
mod fuzzed;
mod inert_text;
mod limits;
mod manual;
mod nothing_lost;
mod owners;
mod program;
mod reference;
mod streams;
mod terminal;
mod threads;
