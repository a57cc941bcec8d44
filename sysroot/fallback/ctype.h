/* It declares only functions and their flags, which are for the bodies of inline functions. */
