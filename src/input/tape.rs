//! Keeps the first bytes of a file, so that one which turns out not to be text can be read again.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Four of the decoder's blocks, which is more than a look at a file's signature reads.
const MOST_KEPT: usize = 1 << 18;
const SIGNATURE: usize = 16;

/// A source of bytes that can be read again from an earlier place. Its clones share one source.
#[derive(Clone)]
pub(super) struct Replayable<'a>(Arc<Mutex<Reel<'a>>>);

struct Reel<'a> {
    source: Box<dyn Read + Send + 'a>,
    /// All that has been read, or `None` once that is too much.
    kept: Option<Vec<u8>>,
    signature: Vec<u8>,
}

impl<'a> Replayable<'a> {
    pub fn new(source: impl Read + Send + 'a) -> Self {
        Self(Arc::new(Mutex::new(Reel {
            source: Box::new(source),
            kept: Some(Vec::new()),
            signature: Vec::new(),
        })))
    }

    /// The file from its first byte. Reading stops once there are more than `most`.
    pub fn replay(&self, most: usize) -> io::Result<Vec<u8>> {
        let mut reel = self.reel();
        let mut bytes = reel.kept.take().ok_or_else(|| io::Error::other("it was already read as text"))?;
        let room = most.saturating_add(1).saturating_sub(bytes.len());
        reel.source.by_ref().take(room as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The first bytes, as far as they have been read.
    pub fn signature(&self) -> Vec<u8> {
        self.reel().signature.clone()
    }

    fn reel(&self) -> MutexGuard<'_, Reel<'a>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for Replayable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut reel = self.reel();
        let length = reel.source.read(buffer)?;
        let missing = SIGNATURE - reel.signature.len();
        reel.signature.extend_from_slice(&buffer[..length.min(missing)]);
        match &mut reel.kept {
            Some(kept) if kept.len() + length <= MOST_KEPT => kept.extend_from_slice(&buffer[..length]),
            kept => *kept = None,
        }
        Ok(length)
    }
}
