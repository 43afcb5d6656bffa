//! Reading C's arguments and writing its outputs.

use std::ffi::{CStr, CString};
use std::mem::MaybeUninit;

use libc::c_char;

use crate::{Error, Result};

/// A `const char *` from a C caller, who promises that it is NULL or ends with a zero byte, and that it
/// lasts for the call. Rust code cannot make one, so reading it is safe.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    pub(super) fn read(&self, name: &str) -> Result<&str> {
        if self.0.is_null() {
            return Err(null(name));
        }
        // SAFETY: not NULL, and the rest is the promise that this type represents.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map_err(|error| {
            Error::argument(format!("`{name}` is not UTF-8 at byte {}", error.valid_up_to()))
                .with_remedy("convert it to UTF-8")
        })
    }

    /// NULL means no options.
    pub(super) fn options(&self) -> Result<&str> {
        Ok(self.optional("options")?.unwrap_or_default())
    }

    pub(super) fn optional(&self, name: &str) -> Result<Option<&str>> {
        (!self.0.is_null()).then(|| self.read(name)).transpose()
    }
}

pub(super) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| null(name))
}

fn null(name: &str) -> Error {
    Error::argument(format!("`{name}` is NULL"))
        .with_remedy("pass a valid pointer, and check the status of the call that made it")
}

/// # Safety
/// Unless it is NULL, `start` points to `length` items that last for `'a`.
pub(super) unsafe fn array<'a, T>(start: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    check_array(start, length, name)?;
    // SAFETY: checked as far as it can be; the rest is the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(start, length) })
}

/// # Safety
/// As for [`array()`].
pub(super) unsafe fn optional_array<'a, T>(
    start: *const T,
    length: usize,
    name: &str,
) -> Result<Option<&'a [T]>> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { array(start, length, name) }).transpose()
}

/// An optional array of strings.
///
/// # Safety
/// As for [`array()`].
pub(super) unsafe fn texts<'a>(
    start: *const Text,
    length: usize,
    name: &str,
) -> Result<Option<Vec<&'a str>>> {
    // SAFETY: the caller's promise.
    let Some(texts) = (unsafe { optional_array(start, length, name) })? else { return Ok(None) };
    let read =
        |(at, text): (usize, &'a Text)| text.read(name).or_else(|_| text.read(&format!("{name}[{at}]")));
    texts.iter().enumerate().map(read).collect::<Result<_>>().map(Some)
}

/// A C caller's array of handles, and the optional array of their names.
pub(super) struct NamedHandles<'a, H> {
    pub handles: *const Option<&'a H>,
    pub names: *const Text,
    pub count: usize,
}

impl<H> NamedHandles<'_, H> {
    /// Calls `verb` with the `inner` object of each handle, under its name or else its number from 1.
    ///
    /// # Safety
    /// Unless they are NULL, `handles` and `names` each point to `count` items.
    pub(super) unsafe fn pass_to<T, R>(
        self,
        argument: &str,
        inner: fn(&H) -> &T,
        verb: impl FnOnce(&[(&str, &T)]) -> Result<R>,
    ) -> Result<R> {
        let Self { handles, names, count } = self;
        // SAFETY: the caller's promise.
        let (handles, names) = unsafe { (array(handles, count, argument)?, texts(names, count, "names")?) };
        let name = |at: usize| names.as_ref().map_or((at + 1).to_string(), |names| names[at].into());
        let names: Vec<String> = (0..count).map(name).collect();
        let named = (0..count)
            .map(|at| Ok((names[at].as_str(), inner(required(handles[at], &format!("{argument}[{at}]"))?))));
        verb(&named.collect::<Result<Vec<_>>>()?)
    }
}

/// Writes `items`, of which there are `count`, to the caller's buffer `out`, if it is long enough.
///
/// # Safety
/// Unless it is NULL, `out` points to a buffer of `length` items.
pub(super) unsafe fn fill<T>(
    out: *mut T,
    length: usize,
    count: usize,
    items: impl IntoIterator<Item = T>,
) -> Result<()> {
    check_capacity(out, length, count, "out")?;
    // SAFETY: as in `array`; the buffer may be uninitialised, so it is only written.
    let slots = unsafe { std::slice::from_raw_parts_mut(out.cast::<MaybeUninit<T>>(), count) };
    for (slot, item) in slots.iter_mut().zip(items) {
        slot.write(item);
    }
    Ok(())
}

/// Rejects a buffer of `length` items that cannot hold `count`.
pub(super) fn check_capacity<T>(out: *mut T, length: usize, count: usize, name: &str) -> Result<()> {
    check_array(out, length, name)?;
    if length < count {
        return Err(Error::argument(format!("`{name}` has room for {length} items, and there are {count}"))
            .with_remedy("pass a longer buffer"));
    }
    Ok(())
}

fn check_array<T>(start: *const T, length: usize, name: &str) -> Result<()> {
    if start.is_null() {
        return Err(null(name));
    }
    if !start.is_aligned() || length > isize::MAX as usize / size_of::<T>() {
        return Err(Error::argument(format!(
            "`{name}` is misaligned, or its length, {length}, is impossible"
        )));
    }
    Ok(())
}

/// Hands a new handle to the caller.
pub(super) fn give<T>(out: &mut MaybeUninit<*mut T>, handle: T) {
    out.write(Box::into_raw(Box::new(handle)));
}

/// Writes each output that the caller asked for.
pub(super) fn give_sizes<const N: usize>(sizes: [(Option<&mut MaybeUninit<usize>>, usize); N]) {
    for (out, size) in sizes {
        if let Some(out) = out {
            out.write(size);
        }
    }
}

pub(super) fn item<'a, T>(items: &'a [T], index: usize, noun: &str) -> Result<&'a T> {
    items.get(index).ok_or_else(|| {
        Error::argument(format!("there is no {noun} {index}"))
            .with_remedy(format!("there are {}, counted from 0", items.len()))
    })
}

pub(super) fn class_index(class: Option<usize>) -> i32 {
    class.map_or(-1, |class| class as i32)
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}
