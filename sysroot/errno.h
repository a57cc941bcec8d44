/* Only the bodies of inline functions use it, and those are not parsed. */
