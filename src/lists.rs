//! Lists that grow in small steps.

/// Adds an item to a list that every game in play has. A `Vec` would double its room, and in a hall of a thousand
/// games the unused room adds up to megabytes.
pub fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(1 + list.len() / 8);
    }
    list.push(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_most_an_eighth_of_the_room_is_unused() {
        let mut list = Vec::new();
        for item in 0..1000 {
            push_sparingly(&mut list, item);
            assert!(list.capacity() <= list.len() + list.len() / 8);
        }
        assert!(list.into_iter().eq(0..1000));
    }
}
