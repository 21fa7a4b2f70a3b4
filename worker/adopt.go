package worker

var adoptSteps = []step{prepareStep, planStep, checkStep}
