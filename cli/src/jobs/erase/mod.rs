//! `sign-cli erase`: removes one user from every key that the options name.
//!
//! The job plans every write before it makes any, so nothing changes if one key can't be handled. The ID map is changed
//! last, so an erasure that was cut off can be run again.
//!
//! An option that finds nothing of the user may be mistyped, and the user would then stay in the data unnoticed. So
//! such an option is accepted only if it matches data of other users.
//!
//! | File | Holds |
//! |---|---|
//! | `timelines`, `walls` | The checks and the writes for `--layout` and `--walls` |
//! | `also`, `board` | The checks and the writes for `--also`: claims, ledgers and boards |
//! | `plan`, `naming` | The list of writes; finding a user's name in a key's name |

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
            "once the ID is deleted from the map, the user's bits on walls can't be found; give --walls, or \
             --keep-id, or --no-walls if there are none"
        ));
    }
    let mut server = Server::connect(&shared.server)?;
    let user = keys.look_up(options.user.as_encoded_bytes(), &mut server)?;
    let mut plan = Plan { server, keys: &keys, user, allowed_days, steps: Vec::new(), log };
    plan.add_all(options).context("nothing was changed")?;

    let Plan { mut server, user, steps, .. } = plan;
    for Step { call, key, description } in &steps {
        if options.yes {
            server
                .query_for_key::<Value>(call, key)
                .with_context(|| format!("the user is not erased yet, as {} was not changed", Quoted(key)))?;
        }
        // A failed print is ignored, since the erasure must finish even if standard output is closed.
        _ = output::print(&format!("{}: {description}\n", printable(key)));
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
    /// Plans every write, with those to the ID map last.
    fn add_all(&mut self, options: &EraseOptions) -> Result<()> {
        let keys = self.keys;
        if let Some(ids) = keys.ids.as_ref().filter(|_| self.user.id.is_none()) {
            ensure!(ids.exists(&mut self.server)?, "there is no ID map with the prefix that --ids gives");
        }
        let history = keys.timelines.as_ref().map(|timelines| self.add_timelines(timelines)).transpose()?;
        if let Some(walls) = keys.walls.as_ref().filter(|_| self.user.id.is_some()) {
            let agreement = match &history {
                None => Agreement::Unchecked,
                Some(history) if keys.ids.is_some() && !options.no_walls => Agreement::OnSomeDay(history),
                // Pages are not compared with the walls. A row is found by the ID too, so it would agree with the walls
                // even if the ID were another user's.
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

    /// Plans to delete the user from both Hashes of the ID map. The counter stays, so the ID is never assigned again.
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
