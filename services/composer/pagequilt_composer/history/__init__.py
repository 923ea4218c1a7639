"""What happened to a component: the event log, its versions, and what differs between them."""
