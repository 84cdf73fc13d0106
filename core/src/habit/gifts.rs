//! Gifts and refunds of freezes, and the tokens by which a repeated one is recognized.

use super::fingerprint::Fingerprint;
use super::freezes::{Fact, Freezes};
use crate::calendar::Date;
use crate::timeline::{OtherKeys, Timeline};

/// A request to give freezes, or to take them back.
#[derive(Clone, Copy, Debug)]
pub struct Gift {
    /// The number of freezes. It is negative for a refund.
    pub count: i64,
    /// The stock above which nothing is added.
    pub most: u16,
    /// The day of the gift, which is the first that its freezes can cover.
    pub day: Date,
    /// What identifies the purchase, and so also its refund.
    pub token: Option<Fingerprint>,
}

impl Gift {
    /// The highest stock that a gift may lead to on its day.
    pub const MAX_STOCK: u16 = 1000;

    /// The number of freezes without its sign. All numbers beyond any stock count as one.
    fn size(&self) -> u32 {
        self.count.unsigned_abs().min(100_000_000) as u32
    }
}

/// What became of the gift and the refund with one token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub fingerprint: Fingerprint,
    /// The number of freezes that was asked for, without its sign. Version 1 of the ledger didn't record it.
    pub size: Option<u32>,
    /// The freezes that the gift added, once it has arrived.
    pub added: Option<u32>,
    /// The freezes that the refund took back, once it has arrived.
    pub taken: Option<u32>,
}

/// A user's latest tokens, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tokens(pub(crate) Vec<Token>);

impl Tokens {
    /// How many tokens are remembered.
    pub const MAX: usize = 100;

    /// The entry for `fingerprint`. If there is none, a new one takes the place of the oldest.
    fn entry(&mut self, fingerprint: Fingerprint, size: u32) -> &mut Token {
        if let Some(at) = self.0.iter().position(|token| token.fingerprint == fingerprint) {
            return &mut self.0[at];
        }
        self.0.drain(..self.0.len().saturating_sub(Self::MAX - 1));
        self.0.push(Token { fingerprint, size: Some(size), added: None, taken: None });
        self.0.last_mut().expect("it has just been pushed")
    }
}

/// The error for a token that was first used for this other number of freezes.
#[derive(Debug, PartialEq, Eq)]
pub struct TokenReused(pub u32);

impl Freezes {
    /// Records `gift`, and returns the change that it made to the stock on its day. A repeat records nothing, and returns
    /// the same. `self` must be the stored state, which has not been replayed further.
    ///
    /// A gift for a day that is final counts from `latest_check_in`.
    pub fn give<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        tokens: &mut Tokens,
        mut gift: Gift,
        latest_check_in: Option<Date>,
    ) -> Result<Result<i64, TokenReused>, K::Error> {
        if gift.day < self.day {
            gift.day = latest_check_in.map_or(self.day, |latest| latest.max(self.day));
        }
        let mut no_token = Token { fingerprint: Fingerprint::of([]), size: None, added: None, taken: None };
        let token = gift.token.map_or(&mut no_token, |token| tokens.entry(token, gift.size()));
        if let Some(size) = token.size.filter(|&size| size != gift.size()) {
            return Ok(Err(TokenReused(size)));
        }
        let change = match (gift.count < 0, token.added, token.taken) {
            (false, Some(added), _) => added.into(),
            (true, _, Some(taken)) => -i64::from(taken),
            (false, None, refunded) => (*token.added.insert(self.add(timeline, gift, refunded)?)).into(),
            (true, given, None) => -i64::from(*token.taken.insert(self.take_back(timeline, gift, given)?)),
        };
        self.limit_facts(timeline)?;
        Ok(Ok(change))
    }

    /// Records a gift, and returns the freezes that it adds. `refunded` is what its refund took, if that came first.
    fn add<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        gift: Gift,
        refunded: Option<u32>,
    ) -> Result<u32, K::Error> {
        let is_own_refund =
            |fact: &(Date, Fact)| matches!(fact.1, Fact::Refund(_, token) if token == gift.token);
        let refund_at = refunded.and_then(|_| self.facts.iter().position(is_own_refund));
        let (at, day) = match refund_at {
            Some(at) if self.facts[at].0 <= gift.day => (at, self.facts[at].0),
            _ => (self.facts_by(gift.day), gift.day),
        };
        let room = u32::from(gift.most).saturating_sub(self.stock_at(timeline, at, day)?);
        let added = gift.size().min(room);
        if let Some(refund_at) = refund_at {
            self.facts[refund_at].1 = Fact::Refund(added, None);
        }
        // If the refund is final, it and the gift cancel out. What it took from other gifts is returned.
        let count = refunded.filter(|_| refund_at.is_none()).unwrap_or(added);
        match at.checked_sub(1).map(|before| &mut self.facts[before]) {
            _ if count == 0 => {}
            Some((same_day, Fact::Gift(earlier))) if *same_day == day => *earlier += count,
            _ => self.facts.insert(at, (day, Fact::Gift(count))),
        }
        Ok(added)
    }

    /// Records a refund, and returns the freezes that it takes. `given` is what its gift added, if that has come.
    fn take_back<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        refund: Gift,
        given: Option<u32>,
    ) -> Result<u32, K::Error> {
        let (at, count) = (self.facts_by(refund.day), refund.size().min(given.unwrap_or(u32::MAX)));
        let stock = self.stock_at(timeline, at, refund.day)?;
        // Record it even if the stock is empty, since a late fact may leave freezes on that day.
        if count > 0 {
            self.facts
                .insert(at, (refund.day, Fact::Refund(count, refund.token.filter(|_| given.is_none()))));
        }
        Ok(count.min(stock))
    }

    /// The stock that a fact of `day` would find at the index `at` of the facts.
    fn stock_at<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        at: usize,
        day: Date,
    ) -> Result<u32, K::Error> {
        let (mut replayed, frozen) = (self.clone(), timeline.excuses.frozen.clone());
        replayed.replay_into(timeline, day)?;
        timeline.excuses.frozen = frozen;
        Ok(replayed.stock_after(at - (self.facts.len() - replayed.facts.len())))
    }
}
