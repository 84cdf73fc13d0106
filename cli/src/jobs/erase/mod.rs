//! `sign-cli erase`: removes one user from every key that the options name.
//!
//! All is looked at before anything is written, so a key that can't be handled changes nothing. The ID map comes last,
//! so an erasure that was cut off can be run again. An option that finds nothing may be mistyped, and is believed only
//! if it finds something of other users.

mod also;
mod board;
mod naming;
mod plan;
mod timelines;
mod walls;

use anyhow::{Context, Result, ensure};
use redis::{Value, cmd};
use sign_core::Quoted;

use self::plan::{Plan, Step};
use self::walls::Agreement;
use crate::dates::Days;
use crate::io::escape::printable;
use crate::io::log::Log;
use crate::io::output::{self, counted};
use crate::keys::{IdMap, Keys};
use crate::options::{EraseOptions, Shared, usage};
use crate::server::Server;

/// Lists each change, and with `--yes` makes it.
pub fn run(shared: &Shared, options: &EraseOptions, log: &Log) -> Result<()> {
    let (keys, allowed_days) = (Keys::of(&shared.keys)?, options.range.or(Days::ALL)?);
    if keys.timelines.is_none() && keys.walls.is_none() && options.also.is_empty() {
        return Err(usage!("say where to erase the user, with --layout, --walls or --also"));
    }
    if keys.ids.is_some() && keys.walls.is_none() && !options.keep_id && !options.no_walls {
        return Err(usage!(
            "once the ID is forgotten, the user's bits on walls can't be found; give --walls, or --keep-id, or --no-walls if \
             there are none"
        ));
    }
    let mut server = Server::connect(&shared.server)?;
    let user = keys.look_up(options.user.as_encoded_bytes(), &mut server)?;
    let mut plan = Plan { server, keys: &keys, user, allowed_days, steps: Vec::new(), log };
    plan.add_all(options).context("nothing was changed")?;

    let Plan { mut server, user, steps, .. } = plan;
    for Step { call, key, words } in &steps {
        if options.yes {
            server
                .query_beside::<Value>(call, key)
                .with_context(|| format!("the user is not erased yet, as {} was not changed", Quoted(key)))?;
        }
        // The rest must be erased even if nobody reads on.
        _ = output::print(&format!("{}: {words}\n", printable(key)));
    }
    let (user, changes) = (Quoted(&user.name), counted(steps.len() as u64, "change"));
    log.say(match (steps.is_empty(), options.yes) {
        (true, _) => format!("found nothing of the user {user} in those keys"),
        (false, true) => format!("erased the user {user} from those keys, with {changes}"),
        (false, false) => format!("nothing was changed; give --yes to make the {changes} above"),
    });
    Ok(())
}

impl Plan<'_> {
    fn add_all(&mut self, options: &EraseOptions) -> Result<()> {
        let keys = self.keys;
        if let Some(ids) = keys.ids.as_ref().filter(|_| self.user.id.is_none()) {
            ensure!(ids.exists(&mut self.server)?, "--ids names no ID map");
        }
        let history = keys.timelines.as_ref().map(|timelines| self.add_timelines(timelines)).transpose()?;
        if let Some(walls) = keys.walls.as_ref().filter(|_| self.user.id.is_some()) {
            let agreement = match &history {
                None => Agreement::Unchecked,
                Some(history) if keys.ids.is_some() && !options.no_walls => Agreement::OnSomeDay(history),
                // A page is found by the ID too, and so would agree with the walls whoever's it is.
                Some(history) if keys.ids.is_none() && !options.no_ids && !keys.are_pages() => {
                    Agreement::OnEveryDay(history)
                }
                Some(_) => Agreement::Unchecked,
            };
            self.add_walls(walls, agreement)?;
        }
        let map_to_leave = keys.ids.as_ref().filter(|_| self.user.id.is_some() && !options.keep_id);
        self.add_also(&options.also, map_to_leave.is_some())?;
        if let Some(ids) = map_to_leave {
            self.add_id_map(ids);
        }
        Ok(())
    }

    /// The counter stays, so the ID is never given again.
    fn add_id_map(&mut self, map: &IdMap) {
        let (id, name) = (self.user.dense_id(), self.user.name.clone());
        self.add(
            cmd("HDEL").arg(&map.names).arg(id.0),
            map.names.as_bytes(),
            format!("delete the field {}", id.0),
        );
        self.add(
            cmd("HDEL").arg(&map.ids).arg(&name),
            map.ids.as_bytes(),
            format!("delete the field {}", Quoted(&name)),
        );
    }
}
