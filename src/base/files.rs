//! Reading and writing users' files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use super::limits::FILE_BYTES;

/// Why a file could not be read or written, with its name.
#[derive(Debug, thiserror::Error)]
#[error("cannot {verb} {path}: {cause}")]
pub struct FileError {
    verb: &'static str,
    path: String,
    pub cause: io::Error,
}

fn failure(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> FileError {
    move |cause| FileError { verb, path: path.display().to_string(), cause }
}

/// The path's last part, for a message.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > FILE_BYTES {
        return Err(io::Error::other(format!("it is past the limit of {} MiB for one file", FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn read(path: &Path) -> Result<String, FileError> {
    let bytes = read_bytes(path).map_err(failure("read", path))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Like [`read`], but a missing file is `None`.
pub fn read_if_present(path: &Path) -> Result<Option<String>, FileError> {
    match read(path) {
        Err(error) if error.cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Makes a file that is not there yet, and its folders. A script can be run.
pub fn create(path: &Path, text: &str) -> Result<(), FileError> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if text.starts_with("#!") { 0o777 } else { 0o666 });
    let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
    let made = folders.and_then(|()| options.write(true).create_new(true).open(path)?.write_all(text.as_bytes()));
    made.map_err(failure("write", path))
}

/// Replaces the file whole or not at all. A symbolic link stays a link.
pub fn write(path: &Path, text: &str) -> Result<(), FileError> {
    let replace = || {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if fs::metadata(&target).is_ok_and(|file| file.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        if read_bytes(&target).is_ok_and(|old| encoding_rs::UTF_8.decode(&old).2) {
            return Err(io::Error::other("it is not UTF-8, so some characters would be lost; convert it first"));
        }
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(text.as_bytes())?;
        file.commit()
    };
    replace().map_err(failure("write", path))
}
