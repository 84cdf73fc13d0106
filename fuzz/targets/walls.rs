//! A packed wall's marker and containers.
#![no_main]

use sign_core::Offset;
use sign_core::bits::Backend;
use sign_core::formats::bitmap;
use sign_core::formats::packed_wall::{Container, ContainerNumber, Marker, RANGE_BYTES, flipped, pack};

fn check_container(value: &[u8], flip: Offset) {
    let (number, backend) = (ContainerNumber(0), Backend::best());
    let Ok(container) = Container::parse(number, value) else { return };
    let mut range = [0; RANGE_BYTES];
    container.add_to(&mut range);
    assert_eq!(container.count(backend), bitmap::offsets(&range).count() as u64);
    assert_eq!(Some(container.highest()), bitmap::offsets(&range).last());
    assert_eq!(container.has(flip), bitmap::get(&range, flip));
    // The only container with a second encoding is a bitmap of so few users that it could be a list.
    let packed = pack(&range, backend);
    assert!(packed.as_deref() == Some(value) || value.len() == RANGE_BYTES);
    let once = flipped(Some(container), flip, backend);
    let once = once.as_deref().map(|value| Container::parse(number, value).unwrap());
    assert_eq!(flipped(once, flip, backend), packed);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(marker) = Marker::parse(input) {
        assert_eq!(marker.record().as_bytes(), input);
    }
    let Some((&flip, value)) = input.split_first_chunk() else { return };
    let flip = Offset(u16::from_le_bytes(flip).into());
    check_container(value, flip);
    // Chance alone would never make a container near the size at which a list becomes a bitmap.
    let long_list = (0..4090u16).flat_map(u16::to_le_bytes);
    check_container(&long_list.chain(value.iter().copied()).collect::<Vec<_>>(), flip);
});
