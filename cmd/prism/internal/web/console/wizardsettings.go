package console

// taskSettings has all that can be said of a task without its source.
func (v *visit) taskSettings(d *draft) ([]settingGroup, error) {
	names, err := v.nameSettings(d)
	if err != nil {
		return nil, err
	}
	schedule, err := v.scheduleSettings(d)
	if err != nil {
		return nil, err
	}
	groups := []settingGroup{{"Name", names}, {"Schedule", schedule}}
	if d.loads() {
		groups = append(groups,
			settingGroup{"Source rows", d.rowSettings()},
			settingGroup{"Removing rows", d.removalSettings()},
			settingGroup{"What a run reads", d.incrementSettings()},
		)
	}
	if !d.exports() {
		groups = append(groups, settingGroup{"Approval", d.holdSettings()})
	}
	return groups, nil
}

// showGroups shows a step that has nothing but settings.
func (v *visit) showGroups(w wizardFrame, groups []settingGroup) error {
	for _, g := range groups {
		v.refill(w, g.Settings)
	}
	w.frame.Template = "wizard-settings"
	return show(v, w.frame, struct {
		wizardFrame
		Groups []settingGroup
	}{w, groups})
}

func showSettings(v *visit, d *draft, w wizardFrame) error {
	groups, err := v.taskSettings(d)
	if err != nil {
		return err
	}
	return v.showGroups(w, groups)
}

func submitSettings(v *visit, d *draft) (next string, err error) {
	groups, err := v.taskSettings(d)
	if err != nil {
		return "", err
	}
	if err := v.apply(settingsOf(groups)...); err != nil || v.previewing() {
		return "", err
	}
	// What is only unfinished stays in the draft, so that a page without its script can show the controls that finish it.
	if err := d.check(); err != nil {
		v.session.notice.Store(&notice{Text: v.explain(err).Message, Failed: true})
		return d.path(settingsStep), nil
	}
	return d.pathAfter(settingsStep), nil
}
