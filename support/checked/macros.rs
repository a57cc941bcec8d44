//! The bodies of the `checked` wrappers. Each Rust module that uses these macros imports its own
//! `raw` and `symbols`.

/// The initial value of an output parameter.
macro_rules! blank {
    () => {
        // SAFETY: every output is plain C data, for which zero is a valid value.
        unsafe { core::mem::zeroed() }
    };
    ($value:expr) => {
        $value
    };
}

/// Declares the outputs, calls the function, and returns the outputs on success.
macro_rules! call {
    ($name:ident $arguments:tt) => {
        unsafe { checked::status(raw::$name $arguments, &raw const symbols::$name) }
    };
    ($name:ident $arguments:tt => $output:ident) => {
        // SAFETY: as for `blank!`.
        unsafe {
            let mut $output = core::mem::zeroed();
            checked::output(raw::$name $arguments, &raw const symbols::$name, &raw const $output)
        }
    };
    ($name:ident $arguments:tt => $($output:ident $(= $first:expr)?),+) => {{
        $(let mut $output = blank!($($first)?);)+
        match call!($name $arguments) {
            Ok(()) => Ok(outputs!($($output),+)),
            Err(error) => Err(error),
        }
    }};
}

/// Like `call!`, for a function that may create its handle even when it fails.
macro_rules! create {
    ($name:ident $arguments:tt => $handle:ident, $cleanup:ident $cleanup_arguments:tt) => {{
        let mut $handle = blank!();
        match call!($name $arguments) {
            Ok(()) => Ok($handle),
            Err(error) => {
                if !$handle.is_null() {
                    let _ = unsafe { raw::$cleanup $cleanup_arguments };
                }
                Err(error)
            }
        }
    }};
}

macro_rules! outputs {
    ($one:ident) => { $one };
    ($($output:ident),+) => { ($($output),+) };
}

macro_rules! ready {
    ($name:ident $arguments:tt, $pending:expr) => {
        checked::ready(unsafe { raw::$name $arguments }, &symbols::$name, $pending)
    };
}

/// Calls a function that returns its status as a plain integer.
macro_rules! integer_status {
    ($name:ident $arguments:tt, $status:ident) => {
        match unsafe { raw::$name $arguments }? {
            0 => Ok(()),
            code => Err($status::table().error(code.into()).in_function(&symbols::$name)),
        }
    };
}

/// Calls a function that returns a count on success, and a negative number on failure.
macro_rules! transfer {
    ($name:ident $arguments:tt, $status:ident) => {{
        let count = unsafe { raw::$name $arguments }?;
        if count >= 0 {
            Ok(count as usize)
        } else {
            Err(checked::negative(count as i64, $status::table(), &symbols::$name))
        }
    }};
}

/// The slices' common length, converted to the type of the C count parameter. Returns an error if
/// the lengths differ or do not fit that type.
macro_rules! length {
    ($name:ident: $($slice:ident),+) => {
        checked::length(
            &[$(checked::Length::length(&$slice)),+],
            concat!("the lengths of `", stringify!($($slice),+), "` differ"),
            concat!("`", stringify!($($slice),+), "` has more elements than the count can hold"),
            &symbols::$name,
        )?
    };
}

/// An array of `$count` elements. If the count is zero, the wrapper returns an empty `Vec` at once,
/// because libraries reject an empty array.
macro_rules! filled {
    ($name:ident, $count:ident, $value:expr) => {
        match checked::to_length($count) {
            0 => return Ok(Vec::new()),
            length => checked::filled(length, $value, &symbols::$name)?,
        }
    };
}

/// A buffer for `$size` bytes. Returns an error if it cannot be allocated.
macro_rules! sized {
    ($name:ident, $size:ident) => {
        checked::sized_buffer($size, &symbols::$name)?
    };
}

/// Makes `exit` wait for the rest of a safe `checked` wrapper. Returns an error once `exit` has
/// begun.
macro_rules! before_exit {
    ($name:ident) => {
        let _call = crate::support::SafeCall::begin(&symbols::$name, {
            static HAS_RUN: core::sync::atomic::AtomicBool =
                core::sync::atomic::AtomicBool::new(false);
            &HAS_RUN
        })?;
    };
}

/// The body of a function whose first result stays valid for the life of the process.
macro_rules! constant {
    ($name:ident -> $answer:ty $body:block) => {{
        let answer = {
            static ANSWER: std::sync::OnceLock<$answer> = std::sync::OnceLock::new();
            &ANSWER
        };
        match answer.get() {
            Some(&answer) => Ok(answer),
            None => symbols::$name.call_once(answer, || $body),
        }
    }};
}

macro_rules! any_of {
    ($status:ident,) => {
        false
    };
    ($status:ident, $code:expr) => {
        $status == $code
    };
}

/// Declares the arrays, and repeats the call until they hold the whole list. Returns on an error.
///
/// In the arguments, each array's name is its pointer, and `$count` is its capacity.
macro_rules! gather {
    (
        $name:ident $arguments:tt, $count:ident = $first:literal
        => $($array:ident $(= $value:expr)?),+ $(; $too_small:expr)?
    ) => {
        $(let mut $array = Vec::new();)+
        let mut room = checked::ListSizer::new($first);
        let length = loop {
            let mut $count = room.capacity(&symbols::$name)?;
            $(let $array = room.prepare(&mut $array, blank!($($value)?), &symbols::$name)?;)+
            let status = unsafe { raw::$name $arguments };
            let succeeded = checked::Status::succeeded(status);
            if !succeeded && (room.is_out_of_attempts() || !any_of!(status, $($too_small)?)) {
                return Err(checked::Status::failure(status, &symbols::$name));
            }
            if let Some(length) = room.update(checked::to_length($count), succeeded) {
                break length;
            }
        };
        $($array.truncate(length);)+
    };
}
