"""The RNA-seq lab's exercises, by the IDs that addresses, seeds and tables of answers hold."""

from emcore.course.exercise_parts import Topic
from emcore.labs.rnaseq.practice import exercises, reading_runs
from emcore.labs.rnaseq.practice.exercises import NAMES

TOPICS = {
    "e-step": Topic("RNA-seq: an E-step", exercises.e_step, NAMES),
    "m-step": Topic("RNA-seq: an M-step", exercises.m_step, NAMES),
    "shares": Topic("RNA-seq: α and ρ", exercises.conversion, NAMES),
    "iteration": Topic("RNA-seq: a whole iteration", exercises.iteration, NAMES),
    "likelihood": Topic("RNA-seq: a log-likelihood", exercises.likelihood),
    "result": Topic("RNA-seq: converged? decided?", reading_runs.two_runs, ("maximum", "decided")),
}
