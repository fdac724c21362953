// Making it safe to change a version's own buffer.
#pragma once

#include "engine/record.hpp"

namespace fumo {

/// Gives the storage a stored version in which `span` may be overwritten: no other storage has it, and no recipe
/// reads there. Recipes in the way get copies of what they read, or the storage gets a copy if that is cheaper.
/// Either way each read is copied at most once, so this never costs more than running those recipes at once would
/// have, and a loop of small writes stays linear. No value changes, so a later failure loses nothing.
NodeRef writable_version(Storage& storage, Span span);

/// Whether `recipe` may overwrite `target` while it is being computed: nothing else needs it or the target's stored
/// version, and it reads that version only at the element that it is about to replace.
bool replaces_own_reads(const Node& recipe, const Array& target);

/// A copy of the layout's elements in a stored node, in the order in which they lie, so that a library sees the same
/// kind of matrix.
Source saved_copy(Node& source, Layout layout);

}  // namespace fumo
