//! What the workers of a portfolio share: solutions, bounds and short nogoods. All look for a solution that beats the
//! best so far, so whatever one of them learns on the way holds for the others.
//!
//! Each message carries its sender's clock, which counts work. A worker takes exactly the messages that are a little
//! older than its own clock, and waits for any worker that may still send one. So what each hears, and when, does not
//! depend on how fast the threads run.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::optimiser::Standing;
use crate::answer::tactics::Statistics;
use crate::base::{Budget, Result};
use crate::network::kernel::Lit;

/// How often a waiting worker looks at its limits.
const WATCH: Duration = Duration::from_millis(5);

pub(super) struct Incumbent {
    /// By the formula's indexes.
    pub values: Vec<i64>,
    /// By the kernel's.
    pub phases: Vec<i64>,
}

/// What one turn of a worker has brought.
pub(super) struct Message {
    pub sender: usize,
    pub clock: u64,
    pub incumbent: Option<Incumbent>,
    pub nogoods: Vec<Box<[Lit]>>,
    pub statistics: Statistics,
    pub standing: Standing,
}

struct Mailbox {
    /// Its worker will send nothing more with a clock up to this.
    clock: u64,
    /// By their senders, each in order.
    unread: Vec<VecDeque<Arc<Message>>>,
}

pub(super) struct SharedPool {
    mailboxes: Mutex<Vec<Mailbox>>,
    news: Condvar,
}

impl SharedPool {
    /// For workers whose clocks start at these readings.
    pub fn new(clocks: &[u64]) -> Self {
        let mailboxes =
            clocks.iter().map(|&clock| Mailbox { clock, unread: vec![VecDeque::new(); clocks.len()] });
        Self { mailboxes: Mutex::new(mailboxes.collect()), news: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Mailbox>> {
        self.mailboxes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn send(&self, message: Message) {
        let (message, mut mailboxes) = (Arc::new(message), self.lock());
        mailboxes[message.sender].clock = message.clock;
        for (_, mailbox) in
            mailboxes.iter_mut().enumerate().filter(|it| it.0 != message.sender && it.1.clock != u64::MAX)
        {
            mailbox.unread[message.sender].push_back(message.clone());
        }
        self.news.notify_all();
    }

    /// Tells the others not to wait for this worker any more.
    pub fn leave(&self, worker: usize) {
        self.lock()[worker].clock = u64::MAX;
        self.news.notify_all();
    }

    /// The others' messages with a clock below this, the oldest first.
    pub fn receive(&self, worker: usize, before: u64, budget: &Budget) -> Result<Vec<Arc<Message>>> {
        let mut mailboxes = self.lock();
        while mailboxes.iter().any(|mailbox| mailbox.clock < before) {
            drop(self.news.wait_timeout(mailboxes, WATCH));
            budget.poll()?;
            mailboxes = self.lock();
        }
        drop(mailboxes);
        Ok(self.take(worker, before))
    }

    /// The same without waiting.
    pub fn take(&self, worker: usize, before: u64) -> Vec<Arc<Message>> {
        let mut messages = Vec::new();
        for unread in &mut self.lock()[worker].unread {
            messages.extend(unread.drain(..unread.partition_point(|message| message.clock < before)));
        }
        messages.sort_by_key(|message| (message.clock, message.sender));
        messages
    }
}
