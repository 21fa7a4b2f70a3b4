package resource

// ShareRepository gives a member its stack's repository, since it has none of its own.
func (r *Resource) ShareRepository(stack *Resource) {
	r.Repo, r.RepoURL, r.CatalogURL = stack.Repo, stack.RepoURL, stack.CatalogURL
}
