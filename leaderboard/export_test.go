package leaderboard

// LimitSegments lowers MaxSegmentValues to what a test can reach.
func (s *Service) LimitSegments(values int64) { s.tables.Segments.Limit = values }
