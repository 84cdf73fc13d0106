//! The ID map: the counter and the two Hashes that `SIGN.ID` keeps.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use redis::{Cmd, FromRedisValue, ToRedisArgs, cmd};
use sign_core::UserId;
use sign_core::keys::hash_tag;

use super::user::User;
use crate::io::escape::quoted;
use crate::server::{BATCH, Server};

/// The names of the keys that map users' names to dense IDs and back.
pub struct IdMap {
    prefix: String,
    counter: String,
    /// The Hash from names to IDs.
    pub ids: String,
    /// The Hash from IDs to names.
    pub names: String,
}

impl IdMap {
    /// Names the keys after `prefix`, the value of `--ids`.
    pub fn new(prefix: &str) -> Self {
        let [counter, ids, names] = ["next", "ids", "names"].map(|last| format!("{prefix}:{last}"));
        Self { prefix: prefix.to_owned(), counter, ids, names }
    }

    /// Whether `key` is one of the map's three keys.
    pub fn has_key(&self, key: &[u8]) -> bool {
        [&self.counter, &self.ids, &self.names].iter().any(|own| own.as_bytes() == key)
    }

    /// Whether the map has ever assigned an ID.
    pub fn exists(&self, server: &mut Server) -> Result<bool> {
        server.query(cmd("EXISTS").arg(&self.counter))
    }

    /// Sets the ID of each of `users`, and assigns a new ID to each name that the map lacks.
    pub fn assign<'u>(
        &self,
        users: impl IntoIterator<Item = &'u mut User>,
        server: &mut Server,
    ) -> Result<()> {
        if server.is_cluster() && hash_tag::find(self.prefix.as_bytes()).is_none() {
            bail!("in a cluster the ID map needs a hash tag, as in --ids '{{{}}}'", self.prefix);
        }
        let mut users: Vec<_> = users.into_iter().collect();
        let (mut calls, mut call_of_name) = (Vec::new(), HashMap::new());
        let mut call_for = |name| {
            *call_of_name.entry(name).or_insert_with(|| {
                calls.push(self.call_to_assign(name));
                calls.len() - 1
            })
        };
        let places: Vec<_> = users.iter().map(|user| call_for(&user.name[..])).collect();
        let ids: Vec<u64> = server.query_all(calls).context("can't give out IDs")?;
        users.iter_mut().zip(places).for_each(|(user, at)| user.id = Some(UserId(ids[at])));
        Ok(())
    }

    fn call_to_assign(&self, name: &[u8]) -> Cmd {
        cmd("SIGN.ID").arg(&self.counter).arg(&self.ids).arg(name).arg("REVERSE").arg(&self.names).take()
    }

    /// Sets the ID of each of `users` from the map, or to `None` if the map lacks the name.
    pub fn look_up<'u>(
        &self,
        users: impl IntoIterator<Item = &'u mut User>,
        server: &mut Server,
    ) -> Result<()> {
        let users: Vec<_> = users.into_iter().collect();
        let names: Vec<_> = users.iter().map(|user| &user.name).collect();
        let ids = values_of(&self.ids, &names, server)?;
        users.into_iter().zip(ids).for_each(|(user, id)| user.id = id.map(UserId));
        Ok(())
    }

    /// Whether the map has each of `texts` as a user's name.
    pub fn are_names(&self, texts: &[impl AsRef<[u8]>], server: &mut Server) -> Result<Vec<bool>> {
        are_fields(&self.ids, texts, server)
    }

    /// Whether the map has each of `texts` as a user's ID.
    pub fn are_ids(&self, texts: &[impl AsRef<[u8]>], server: &mut Server) -> Result<Vec<bool>> {
        are_fields(&self.names, texts, server)
    }

    /// The user who has each of `ids`, or an error for an ID that the map lacks.
    pub fn users_of(&self, ids: &[UserId], server: &mut Server) -> Result<Vec<Result<User>>> {
        let names = values_of(&self.names, &ids.iter().map(|id| id.0).collect::<Vec<_>>(), server)?;
        let user = |(&id, name): (&UserId, _)| match name {
            Some(name) => Ok(User { name, id: Some(id) }),
            None => bail!("the ID {} has no name in {}", id.0, quoted(&self.names)),
        };
        Ok(ids.iter().zip(names).map(user).collect())
    }
}

/// The value of each of `fields` in `hash`, read in batches.
fn values_of<T: FromRedisValue>(
    hash: &str,
    fields: &[impl ToRedisArgs],
    server: &mut Server,
) -> Result<Vec<Option<T>>> {
    let mut values = Vec::new();
    for fields in fields.chunks(BATCH) {
        values.extend(server.query::<Vec<_>>(cmd("HMGET").arg(hash).arg(fields))?);
    }
    Ok(values)
}

fn are_fields(hash: &str, texts: &[impl AsRef<[u8]>], server: &mut Server) -> Result<Vec<bool>> {
    let fields: Vec<_> = texts.iter().map(AsRef::as_ref).collect();
    Ok(values_of::<Vec<u8>>(hash, &fields, server)?.iter().map(Option::is_some).collect())
}
