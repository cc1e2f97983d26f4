//! A log from a pipe, which can only be read once, though many cases may need it.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::base::growth::make_room;
use crate::base::{Budget, Error, Result};

const BLOCK: usize = 1 << 16;
const POLL_EVERY: Duration = Duration::from_millis(10);

/// A thread does the waiting, so that a case keeps its limits while the writer is silent.
#[derive(Debug)]
pub(super) struct Pipe(Mutex<Arrivals>);

#[derive(Debug)]
struct Arrivals {
    blocks: Receiver<io::Result<Vec<u8>>>,
    bytes: Arc<Vec<u8>>,
    failure: Option<io::Error>,
}

impl Pipe {
    pub fn new<R: Read>(open: impl FnOnce() -> io::Result<R> + Send + 'static) -> io::Result<Self> {
        let (sender, blocks) = mpsc::sync_channel(4);
        std::thread::Builder::new().spawn(move || {
            let forward = || {
                let mut source = open()?;
                loop {
                    let mut block = Vec::new();
                    if source.by_ref().take(BLOCK as u64).read_to_end(&mut block)? == 0
                        || sender.send(Ok(block)).is_err()
                    {
                        return Ok(());
                    }
                }
            };
            forward().or_else(|cause| sender.send(Err(cause)))
        })?;
        Ok(Self(Mutex::new(Arrivals { blocks, bytes: Arc::default(), failure: None })))
    }

    /// All that the pipe delivers. After a limit, the next call goes on from there.
    pub fn bytes(&self, name: &str, budget: &Budget) -> Result<Arc<Vec<u8>>> {
        loop {
            budget.poll()?;
            let Arrivals { blocks, bytes, failure } =
                &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(cause) = failure {
                return Err(Error::io("read", name, cause));
            }
            // It is only shared once it is whole.
            let Some(so_far) = Arc::get_mut(bytes) else { return Ok(bytes.clone()) };
            make_room(so_far, BLOCK, budget)?;
            match blocks.recv_timeout(POLL_EVERY) {
                Ok(Ok(block)) => {
                    crate::base::meter::adopt(block.capacity() as isize);
                    so_far.extend(block);
                }
                Ok(Err(cause)) => *failure = Some(cause),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(bytes.clone()),
            }
        }
    }
}
