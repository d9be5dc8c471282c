"""“Check my code”: a student's iterations beside a run's."""
