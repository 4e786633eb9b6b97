"""The rules for groups: what size they may take, and in which batches they are updated."""
