//! The grammar of the commands.
#![no_main]

use sign_core::grammar::{COUNTED, Clause, Clauses, Grammar, Middle, Param, integer, key};

const FIXED: &[Param] = &[key("key"), integer("numkeys")];
const MIDDLES: [Middle; 5] =
    [Middle::Nothing, Middle::OptionalDay, Middle::Day, Middle::AnyArguments, Middle::Walls];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let words = redis_sign_fuzz::words(input);
    let named: Vec<_> = words.iter().filter_map(|word| Clause::named(word)).collect();
    for middle in MIDDLES {
        let grammar = Grammar::new(FIXED, middle, Clauses::of(&named));
        let Ok(parts) = grammar.parse(words.len(), |at| words[at]) else { continue };
        // The server takes the positions of keys on trust.
        grammar.each_key(&parts, |at| assert!(at < words.len()));
        assert!(parts.walls().end <= words.len());
        for clause in parts.clauses.iter() {
            let at = parts.position(clause).unwrap();
            assert!(words[at - 1].eq_ignore_ascii_case(clause.keyword().as_bytes()));
            assert!(at + clause.params().len() <= words.len());
            assert!(
                !COUNTED.contains(clause) || parts.listed(clause, |at| words[at]).unwrap().end <= words.len()
            );
        }
    }
});
