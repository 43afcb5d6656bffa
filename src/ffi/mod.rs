//! The C ABI: conversion and guards, no logic. `include/limen.h` is generated from this folder.
//!
//! Handles cross as `Option<&T>` and `Option<Box<T>>`, so NULL is a value that must be handled.
//! Only strings and arrays arrive as raw pointers, and `arguments` alone reads them.

#![allow(unsafe_code, non_camel_case_types)]
#![allow(clippy::missing_safety_doc, reason = "the header's preamble states the rules once")]

mod arguments;
mod columns;
mod context;
mod data;
mod decisions;
mod evaluation;
mod guard;
mod handles;
mod imported;
mod matrix;
mod model;
mod predictions;
mod raw_rows;
mod report;
mod status;
mod training;
