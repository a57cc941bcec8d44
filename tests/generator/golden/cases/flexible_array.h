struct Packet { unsigned length; double samples[]; };
