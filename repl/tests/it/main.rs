//! The `limen` program, tested from outside. The tests share a process, so none may rely on its working directory.

mod atomicity;
mod common;
mod escaping;
mod fuzzed;
mod limits;
mod manual;
mod owners;
mod program;
mod reference;
mod streams;
mod terminal;
mod threads;
