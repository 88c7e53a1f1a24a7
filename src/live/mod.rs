//! The engine on its own thread, and what surrounds it during a show.
