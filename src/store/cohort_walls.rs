//! The walls of a cohort command: opening them, and showing them to the core's [`Pass`] in each slice of the scan.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::iter::once;

use sign_core::bits::Backend;
use sign_core::cohort::{Answer, Input, Inputs, Pass, Question, Size, Walls};
use sign_core::formats::packed_wall::{self, ContainerNumber};

use super::wall::{Wall, container_field, list_containers};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Key, Keyspace, Mode, ScannedKeys, Slice, Text};
use crate::messages;
use crate::request::{WallsRequest, keyword_among_walls};

/// A pass that reads at most this many bytes takes less time than one slice, so it runs without blocking its client.
const SHORT_PASS_BYTES: usize = 1 << 20;

/// The walls of a request, found and checked.
pub struct CohortWalls {
    /// The walls that exist, which the host reopens for each slice.
    pub keys: ScannedKeys,
    /// Every wall, with its role in the question. A missing wall is an empty input.
    pub inputs: Inputs,
}

impl CohortWalls {
    /// Opens and checks every wall of `request`, including those of `AMONG` and `EXCEPT`.
    pub fn open(keyspace: &Keyspace, request: &WallsRequest) -> Result<Self> {
        let mut keys = ScannedKeys::new(keyspace);
        let declared = find(&mut keys, request.walls, |name| keyspace.open_string_or_hash(name, Mode::Read))?;
        let among = find(&mut keys, request.among, |name| keyspace.open_undeclared_string_or_hash(name))?;
        let except = find(&mut keys, request.except, |name| keyspace.open_undeclared_string_or_hash(name))?;

        let if_allowed = |found: Found| match found {
            Err(name) if request.may_be_missing(name) => Ok(Input::EMPTY),
            found => {
                found.map_err(|name| missing(name, "check its name, or give MISSINGOK to take it as empty"))
            }
        };
        let required = |found: Found| {
            found.map_err(|name| {
                missing(name, "check its name; AMONG needs each of its walls, even with MISSINGOK")
            })
        };
        let mut walls = declared.into_iter().map(if_allowed);
        let inputs = Inputs {
            days: request
                .group_sizes
                .iter()
                .map(|&size| walls.by_ref().take(size).collect())
                .collect::<Result<_>>()?,
            among: among.into_iter().map(required).collect::<Result<_>>()?,
            except: except.into_iter().map(if_allowed).collect::<Result<_>>()?,
        };
        Ok(Self { keys, inputs })
    }
}

/// A wall, or the name of one that is missing.
type Found<'c> = Result<Input, &'c [u8]>;

/// Opens each of `names` once, and adds those that exist to `keys`.
fn find<'k, 'c>(
    keys: &mut ScannedKeys,
    names: &[Arg<'c>],
    open: impl Fn(Arg<'c>) -> Result<Key<'k, 'c>>,
) -> Result<Vec<Found<'c>>> {
    let distinct: BTreeMap<_, _> = names.iter().map(|&name| (name.bytes(), name)).collect();
    let mut found = BTreeMap::new();
    for (bytes, name) in distinct {
        let input = match Wall::of(open(name)?)? {
            Wall::Bitmap(key) if !key.exists() => Err(bytes),
            Wall::Bitmap(key) => Ok(Input { index: keys.add(&key), size: Size::Bytes(key.bytes().len()) }),
            Wall::Packed(wall) => Ok(Input { index: keys.add(&wall.key), size: Size::Packed(wall.shape) }),
        };
        found.insert(bytes, input);
    }
    Ok(names.iter().map(|name| found[name.bytes()]).collect())
}

fn missing(name: &[u8], advice: &str) -> Error {
    let advice = keyword_among_walls(once(name)).unwrap_or(advice.into());
    error!("the wall {} doesn't exist; {advice}", Quoted(name))
}

/// The core's [`Pass`], with the instruction set to run it on.
pub struct WallsPass {
    pass: Pass,
    backend: Backend,
}

impl WallsPass {
    /// A pass that has read nothing yet.
    pub fn new(question: Question, inputs: Inputs, backend: Backend) -> Self {
        Self { pass: Pass::new(question, inputs), backend }
    }

    /// Whether the pass is long enough to be worth running in slices.
    pub fn is_long(&self) -> bool {
        self.pass.bytes_left() > SHORT_PASS_BYTES
    }

    /// Finishes a table's work on the tile that it has copied. Returns false if it paused first.
    pub fn finish_tile(&mut self, should_pause: &dyn Fn() -> bool) -> bool {
        self.pass.finish_tile(self.backend, should_pause)
    }

    /// Continues the pass for one slice. Returns the answer once the pass is complete.
    pub fn advance(&mut self, slice: &Slice) -> Result<Option<Answer>> {
        let walls = OpenWalls { keys: slice.keys, last_field: RefCell::new(None) };
        let outcome = self.pass.advance(&walls, self.backend, slice.should_pause);
        outcome.map_err(|damage| messages::unreadable_wall(slice.keys[damage.index].name(), damage.error))
    }
}

struct OpenWalls<'a> {
    keys: &'a [Key<'a, 'a>],
    /// The name of the last container that was fetched. The pass asks each packed wall for the same container in turn,
    /// so the name is built only once.
    last_field: RefCell<Option<(ContainerNumber, Text)>>,
}

impl Walls for OpenWalls<'_> {
    type Container = Text;

    fn bitmap(&self, index: usize) -> &[u8] {
        self.keys[index].bytes()
    }

    fn container(&self, index: usize, number: ContainerNumber) -> Option<Text> {
        let mut last_field = self.last_field.borrow_mut();
        last_field.take_if(|(last, _)| *last != number);
        let (_, field) = last_field.get_or_insert_with(|| (number, container_field(number)));
        self.keys[index].field(field.arg())
    }

    fn list_containers(&self, index: usize) -> Result<Option<Vec<ContainerNumber>>, packed_wall::Error> {
        list_containers(&self.keys[index])
    }
}
