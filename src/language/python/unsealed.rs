//! Stands in for `sealed` on a system that has no `fork`.

use std::convert::Infallible;
use std::io;
use std::marker::PhantomData;
use std::path::Path;
use std::time::Duration;

use serde_json::Value as Json;

use super::End;

pub struct Cells(Infallible);
pub struct Process<'a>(Infallible, PhantomData<&'a Cells>);

impl Cells {
    pub fn new(_: &Path) -> io::Result<Cells> {
        Err(io::Error::other("Python programs do not run on this system"))
    }

    pub fn gap(&self, _: &Path) -> Option<String> {
        match self.0 {}
    }

    pub fn open(&self) -> io::Result<Process<'_>> {
        match self.0 {}
    }
}

impl Process<'_> {
    pub fn furnish(&self, _: &[(String, Vec<u8>)]) -> io::Result<()> {
        match self.0 {}
    }

    pub fn ask(&mut self, _: &Json, _: Duration) -> Result<Json, End> {
        match self.0 {}
    }
}
