package indexing

// SetStepSize lets a test spread a small reindex over many steps.
func (s *Service) SetStepSize(records int) { s.upkeep.perStep = records }

// The limits that the tests go up to.
const (
	MaxFilters      = maxFilters
	MaxInValues     = maxInValues
	MaxIndexEntries = maxIndexEntries
	MaxOperand      = maxOperand
	MaxSortBytes    = maxSortBytes
	ScanBudget      = scanBudget
)
